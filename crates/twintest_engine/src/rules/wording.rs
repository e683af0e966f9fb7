//! The sentences that the rules about copies share.

use super::Rule;
use super::member::Member;

/// Longer quotations are cut, so that a message stays a sentence.
const LONGEST_QUOTE: usize = 60;

/// The message and the action for a group of copies. `claim` says how they are the same, and
/// `remedy` what to do when nothing hints at a mistake.
pub(super) fn copies(
    rule: Rule,
    members: &[Member],
    claim: &str,
    remedy: &str,
) -> (String, String) {
    let skipped = skipped(rule, members);
    match title_difference(members) {
        Some(difference) => (
            format!("{difference}, but {claim}, so one title may be untested{skipped}"),
            format!("make each check what its title says; if nothing is missing, {remedy}"),
        ),
        None => (format!("{claim}{skipped}"), remedy.to_owned()),
    }
}

/// A clause that says which members do not run. Empty when all do.
pub(super) fn skipped(rule: Rule, members: &[Member]) -> String {
    let inert: Vec<&Member> = members.iter().filter(|member| member.is_inert()).collect();
    let place = |member: &Member| {
        let location = member.location_for(rule);
        let line = location.start.line;
        if members.iter().all(|other| other.location_for(rule).path == location.path) {
            format!("line {line}")
        } else {
            format!("{}:{line}", location.path.file_name().unwrap_or_default().display())
        }
    };
    match inert[..] {
        [] => String::new(),
        [_, _] if members.len() == 2 => "; both are skipped".to_owned(),
        _ if inert.len() == members.len() => "; all are skipped".to_owned(),
        [one] => format!("; the one at {} is skipped", place(one)),
        [one, other] => format!("; those at {} and {} are skipped", place(one), place(other)),
        [one, ..] => {
            format!("; the one at {} and {} more are skipped", place(one), inert.len() - 1)
        }
    }
}

/// The words in which the first title differs from another. A test's own words matter most.
fn title_difference(members: &[Member]) -> Option<String> {
    let (first, others) = members.split_first()?;
    let own = others.iter().find_map(|other| difference(first.own_title(), other.own_title()));
    own.or_else(|| {
        let title = first.title();
        others.iter().find_map(|other| difference(&title, &other.title()))
    })
}

fn difference(one: &str, other: &str) -> Option<String> {
    let [one, other] = [one, other].map(|title| title.split_whitespace().collect::<Vec<_>>());
    let prefix = one.iter().zip(&other).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[prefix..], &other[prefix..]);
    let suffix = one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    match (&one[..one.len() - suffix], &other[..other.len() - suffix]) {
        ([], []) => None,
        ([], extra) | (extra, []) => {
            Some(format!("only one title says {}", quote(extra.join(" ").trim_matches([' ', '>']))))
        }
        (one, other) => Some(format!(
            "one title says {} and another {}",
            quote(&one.join(" ")),
            quote(&other.join(" "))
        )),
    }
}

pub(super) fn quote(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

#[cfg(test)]
mod tests {
    use super::difference;

    #[test]
    fn shows_only_the_words_that_differ() {
        assert_eq!(
            difference("parses a single quote here", "parses a double quote here").unwrap(),
            r#"one title says "single" and another "double""#
        );
        assert_eq!(
            difference("parses paths", "parses paths with quotes").unwrap(),
            r#"only one title says "with quotes""#
        );
        assert_eq!(difference("a > b > c", "a > c").unwrap(), r#"only one title says "b""#);
        assert_eq!(difference("parses  paths", "parses paths"), None);
    }
}
