//! Globs, as test runners and ignore files write them.
//!
//! A name is matched by carrying forward the set of offsets that the pattern so far can reach.
//! That needs no compiling, which would cost more than all the matching, and never backtracks.
//! Dot files are not special.

use std::path::{Path, PathBuf, is_separator};

use smallvec::{SmallVec, smallvec};

use crate::source::{EntryKind, Tree, is_inside};

const MAX_ALTERNATIVES: usize = 1024;
const MAX_NESTING: u32 = 16;

/// Globs that are tied to a folder. A path matches if one of them does and no `!glob` does.
#[derive(Debug, Default)]
pub(crate) struct Globs {
    wanted: Vec<Glob>,
    unwanted: Vec<Glob>,
}

impl Globs {
    pub(crate) fn new(folder: &Path, patterns: &[impl AsRef<str>]) -> Globs {
        let mut globs = Globs::default();
        for pattern in patterns.iter().map(AsRef::as_ref) {
            match pattern.strip_prefix('!').filter(|rest| !rest.starts_with('(')) {
                Some(rest) => globs.unwanted.extend(Glob::all(folder, rest).map(Glob::with_inside)),
                None => globs.wanted.extend(Glob::all(folder, pattern)),
            }
        }
        globs
    }

    /// Like `new`, but a folder that matches takes along all that is in it.
    pub(crate) fn covering(folder: &Path, patterns: &[impl AsRef<str>]) -> Globs {
        let Globs { wanted, unwanted } = Globs::new(folder, patterns);
        Globs { wanted: wanted.into_iter().map(Glob::with_inside).collect(), unwanted }
    }

    /// `path` is absolute.
    pub(crate) fn matches(&self, path: &str) -> bool {
        let any = |globs: &[Glob]| globs.iter().any(|glob| glob.matches(path));
        any(&self.wanted) && !any(&self.unwanted)
    }

    /// Whatever matches is one of these paths, or inside one.
    pub(crate) fn bases(&self) -> impl Iterator<Item = &str> {
        self.wanted.iter().map(|glob| &*glob.base)
    }

    /// The files and folders that match, sorted. Only folders that can lead to one are listed.
    pub(crate) fn expand(&self, tree: &Tree) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for glob in &self.wanted {
            expand(
                tree,
                PathBuf::from(if glob.base.is_empty() { "/" } else { &glob.base }),
                &glob.segments,
                &mut found,
            );
        }
        found.retain(|path| self.matches(&path.to_string_lossy()));
        found.sort();
        found.dedup();
        found
    }
}

fn expand(tree: &Tree, path: PathBuf, segments: &[Segment], found: &mut Vec<PathBuf>) {
    let Some((first, rest)) = segments.split_first() else {
        return found.extend(tree.kind(&path).map(|_| path));
    };
    for entry in &tree.list(&path).entries {
        let next = match first {
            _ if entry.name == "node_modules" || entry.name == ".git" => continue,
            Segment::Globstar if entry.kind == EntryKind::Folder => segments,
            Segment::Name(_) if first.matches(&entry.name.to_string_lossy()) => rest,
            _ => continue,
        };
        expand(tree, path.join(&entry.name), next, found);
    }
    if matches!(first, Segment::Globstar) {
        expand(tree, path, rest, found);
    }
}

#[derive(Debug)]
pub(crate) struct Glob {
    /// The folder, with the pattern's leading plain names.
    base: String,
    segments: Vec<Segment>,
}

#[derive(Debug)]
enum Segment {
    Globstar,
    Name(Vec<Token>),
}

#[derive(Debug)]
enum Token {
    Text(String),
    Star,
    /// One character. `?` is the negation of no range.
    Class {
        negated: bool,
        ranges: Vec<(char, char)>,
    },
    /// Alternatives, after one of `@?*+!`.
    Group(char, Vec<Vec<Token>>),
}

impl Glob {
    /// A pattern of an ignore file, where braces and parentheses are plain text.
    pub(crate) fn without_groups(folder: &Path, pattern: &str) -> Glob {
        Glob::parse(folder, pattern, 0)
    }

    fn all(folder: &Path, pattern: &str) -> impl Iterator<Item = Glob> {
        // An absolute pattern was usually built from the folder, whose name is no pattern.
        let inside = folder.to_str().and_then(|folder| pattern.strip_prefix(folder));
        let pattern = inside.and_then(|rest| rest.strip_prefix('/')).unwrap_or(pattern);
        let folder = if pattern.starts_with('/') { Path::new("/") } else { folder };
        // At the start, picomatch lets `**` span folders even when it is only part of a name.
        let spans =
            pattern.starts_with("**") && !matches!(pattern.as_bytes().get(2), None | Some(b'/'));
        spell_out(&[if spans { "**/" } else { "" }, pattern].concat())
            .into_iter()
            .map(move |one| Glob::parse(folder, &one, MAX_NESTING))
    }

    fn parse(folder: &Path, pattern: &str, nesting: u32) -> Glob {
        let mut base = folder.to_owned();
        let mut segments = Vec::new();
        for name in pattern.split('/').filter(|name| !matches!(*name, "" | ".")) {
            let tokens = tokenize(name, nesting);
            match &tokens[..] {
                _ if name == "**" => segments.push(Segment::Globstar),
                _ if name == ".." && segments.is_empty() => _ = base.pop(),
                [Token::Text(text)] if segments.is_empty() => base.push(text),
                _ => segments.push(Segment::Name(tokens)),
            }
        }
        // A final `**` stands for at least one name.
        if matches!(segments.last(), Some(Segment::Globstar)) {
            segments.push(Segment::Name(vec![Token::Star]));
        }
        Glob { base: base.to_string_lossy().trim_end_matches(is_separator).to_owned(), segments }
    }

    fn with_inside(mut self) -> Glob {
        self.segments.push(Segment::Globstar);
        self
    }

    /// A quick test that rules out most paths by their last name.
    pub(crate) fn may_end_with(&self, name: &str) -> bool {
        self.segments.last().map_or_else(|| self.base.ends_with(name), |last| last.matches(name))
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        if !is_inside(Path::new(path), Path::new(&self.base)) {
            return false;
        }
        let rest = &path[self.base.len()..];
        // From the end, since the last name rules out most paths.
        let mut names = rest.rsplit(is_separator).filter(|name| !name.is_empty());
        let mut segments = &self.segments[..];
        let mut retry = None;
        loop {
            if let [before @ .., Segment::Globstar] = segments {
                if before.is_empty() {
                    return true;
                }
                retry = Some((before, names.clone()));
                segments = before;
                continue;
            }
            match (segments.split_last(), names.next(), &mut retry) {
                (last, None, _) => return last.is_none(),
                (Some((last, before)), Some(name), _) if last.matches(name) => segments = before,
                (.., None) => return false,
                (.., Some((before, skipped))) => {
                    skipped.next();
                    (segments, names) = (before, skipped.clone());
                }
            }
        }
    }
}

impl Segment {
    fn matches(&self, name: &str) -> bool {
        let Segment::Name(tokens) = self else { return true };
        match &tokens[..] {
            [Token::Star] => true,
            [Token::Text(text)] => name == text,
            [Token::Star, Token::Text(end)] => name.ends_with(end),
            [Token::Text(start), ..] if !name.starts_with(start) => false,
            [.., Token::Text(end)] if !name.ends_with(end) => false,
            _ if !has_words(tokens, name) => false,
            _ => advance(tokens, name, smallvec![0]).last() == Some(&name.len()),
        }
    }
}

/// Whether `name` holds the words that `tokens` cannot match without, which most names do not.
fn has_words(tokens: &[Token], name: &str) -> bool {
    tokens.iter().all(|token| match token {
        Token::Text(text) => {
            // Names are too short for `contains` to pay for setting itself up.
            let (name, text) = (name.as_bytes(), text.as_bytes());
            text.len() < 2 || name.windows(text.len()).any(|it| it[..2] == text[..2] && it == text)
        }
        Token::Group('@' | '+', choices) => choices.iter().any(|choice| has_words(choice, name)),
        _ => true,
    })
}

/// Offsets into a name, ascending.
type Offsets = SmallVec<[usize; 8]>;

/// Where `tokens` can end, if they start at one of `offsets`.
fn advance(tokens: &[Token], name: &str, mut offsets: Offsets) -> Offsets {
    let from = |start: usize| (start..=name.len()).filter(|&at| name.is_char_boundary(at));
    for token in tokens {
        let Some(&first) = offsets.first() else { break };
        let starts = offsets.iter().copied();
        offsets = match token {
            Token::Star => from(first).collect(),
            Token::Text(text) => {
                let fits = |&at: &usize| {
                    let rest = &name.as_bytes()[at..];
                    rest.first() == text.as_bytes().first() && rest.starts_with(text.as_bytes())
                };
                starts.filter(fits).map(|at| at + text.len()).collect()
            }
            Token::Class { negated, ranges } => {
                let step = |at: usize| {
                    let next = name[at..].chars().next()?;
                    let inside = ranges.iter().any(|&(low, high)| (low..=high).contains(&next));
                    (inside != *negated).then(|| at + next.len_utf8())
                };
                starts.filter_map(step).collect()
            }
            Token::Group(kind, choices) => {
                let once = |starts: &Offsets| {
                    sorted(choices.iter().flat_map(|choice| advance(choice, name, starts.clone())))
                };
                let repeat = |mut reached: Offsets| loop {
                    let more = sorted(once(&reached).into_iter().chain(reached.iter().copied()));
                    if more.len() == reached.len() {
                        return reached;
                    }
                    reached = more;
                };
                match kind {
                    '?' => sorted(starts.chain(once(&offsets))),
                    '*' => repeat(offsets),
                    '+' => repeat(once(&offsets)),
                    '!' => sorted(starts.flat_map(|start| {
                        let matched = once(&smallvec![start]);
                        from(start).filter(move |end| !matched.contains(end))
                    })),
                    _ => once(&offsets),
                }
            }
        };
    }
    offsets
}

fn sorted(offsets: impl Iterator<Item = usize>) -> Offsets {
    let mut offsets: Offsets = offsets.collect();
    offsets.sort_unstable();
    offsets.dedup();
    offsets
}

fn tokenize(mut rest: &str, nesting: u32) -> Vec<Token> {
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let is_extglob = "@?*+!".contains(first) && after.starts_with('(');
        let (kind, opening) = if is_extglob { (first, after) } else { ('@', rest) };
        if nesting > 0
            && let Some((choices, after)) = group(opening)
        {
            let choices = choices.iter().map(|choice| tokenize(choice, nesting - 1));
            tokens.push(Token::Group(kind, choices.collect()));
            rest = after;
            continue;
        }
        if let Some((class, after)) = class(rest) {
            tokens.push(class);
            rest = after;
            continue;
        }
        let mut chars = after.chars();
        match first {
            '*' => tokens.push(Token::Star),
            '?' => tokens.push(Token::Class { negated: true, ranges: Vec::new() }),
            _ => {
                let plain = if first == '\\' { chars.next().unwrap_or(first) } else { first };
                match tokens.last_mut() {
                    Some(Token::Text(text)) => text.push(plain),
                    _ => tokens.push(Token::Text(plain.into())),
                }
            }
        }
        rest = chars.as_str();
    }
    tokens
}

/// The `[a-z]` that `text` starts with, and what follows it.
fn class(text: &str) -> Option<(Token, &str)> {
    let body = text.strip_prefix('[')?;
    let (negated, body) = body.strip_prefix(['!', '^']).map_or((false, body), |rest| (true, rest));
    let (end, _) = body.char_indices().skip(1).find(|&(_, char)| char == ']')?;
    let chars: Vec<char> = body[..end].chars().collect();
    let (mut left, mut ranges) = (&chars[..], Vec::new());
    while let [low, '-', high, rest @ ..] | [low @ high, rest @ ..] = left {
        ranges.push((*low, *high));
        left = rest;
    }
    Some((Token::Class { negated, ranges }, &body[end + 1..]))
}

/// The choices of the `{a,b}` or `(a|b)` that `text` starts with, and what follows it.
fn group(text: &str) -> Option<(Vec<&str>, &str)> {
    let (between, close) = match text.as_bytes().first()? {
        b'{' => (b',', b'}'),
        b'(' => (b'|', b')'),
        _ => return None,
    };
    let (mut choices, mut start, mut depth) = (Vec::new(), 1, 0);
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'{' | b'(' => depth += 1,
            b'}' | b')' if depth > 0 => depth -= 1,
            _ if depth == 0 && (byte == between || byte == close) => {
                choices.push(&text[start..at]);
                start = at + 1;
                if byte == close {
                    return (close == b')' || choices.len() > 1).then(|| (choices, &text[start..]));
                }
            }
            _ => {}
        }
    }
    None
}

/// Writes out the groups that span folders, so that the rest can be matched name by name.
fn spell_out(pattern: &str) -> Vec<String> {
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = pending.pop() {
        let spanning = pattern.match_indices(['{', '(']).find_map(|(at, _)| {
            let (choices, after) = group(&pattern[at..])?;
            let spans = choices.iter().any(|choice| choice.contains('/') || *choice == "**");
            spans.then(|| (pattern[..at].trim_end_matches('@'), choices, after))
        });
        match spanning {
            Some((before, choices, after)) if done.len() + pending.len() < MAX_ALTERNATIVES => {
                pending.extend(choices.iter().map(|choice| format!("{before}{choice}{after}")));
            }
            _ => done.push(pattern),
        }
    }
    done
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(patterns: &str, matching: &str, others: &str) {
        let globs = Globs::new(Path::new("/p"), &patterns.split(' ').collect::<Vec<_>>());
        for (paths, expected) in [(matching, true), (others, false)] {
            for path in paths.split(' ') {
                let absolute = crate::source::join(Path::new("/p"), path);
                assert_eq!(globs.matches(&absolute.to_string_lossy()), expected, "{path}");
            }
        }
    }

    #[test]
    fn extglobs_and_braces() {
        let default = "**/*.{test,spec}.?(c|m)[jt]s?(x)";
        check(
            default,
            "a.test.ts .x/é.spec.mjs a/b/.test.tsx",
            "a.test.d.ts test.ts ../pa.test.ts",
        );
        check("src/**/(*.)+(spec|test).+(ts|js)", "src/a.test.ts src/a/b.spec.js", "a.test.ts");
        check("!(*.d).ts", "a.ts d.ts", "a.d.ts a/b.ts");
        check("{a/b,c}/*([0-9]).?s", "a/b/12.ts c/.js", "a/1.ts c/x.ts");
        check(r"\(a\)/{b}/[!x]", "(a)/{b}/y", "a/b/y (a)/{b}/x");
    }

    #[test]
    fn folders_and_negation() {
        check("./a/**/b/**/c", "a/b/c a/x/b/b/y/c", "a/c b/c x/a/b/c");
        check("**.js a/**.ts", "b.js a/b/c.js a/b.ts", "a/b/c.ts");
        check("a/** !**/draft", "a/b a/b/c", "a a/draft a/draft/b");
        check("../q/*.ts /r/x.ts", "../q/a.ts /r/x.ts", "q/a.ts r/x.ts");
    }

    #[test]
    fn ambiguous_patterns_do_not_explode() {
        let name = "a".repeat(120);
        check("+(a|aa)*a*a*a*a*a*a*a*a[b]", &format!("{name}b"), &name);
    }
}
