//! Reads settings out of a config, and remembers those that it could not read.

use std::path::Path;

use super::{UNKNOWN_REST, get, items};
use crate::eval::Data;
use crate::key::Key;
use crate::project::notice;
use crate::project::pattern::PathPattern;
use crate::reason::Reason;
use crate::source::{Tree, join};
use crate::summary::Notice;

pub(in crate::project) struct Reader<'a> {
    config: &'a Data,
    unreadable: Vec<&'static str>,
}

impl<'a> Reader<'a> {
    pub(in crate::project) fn new(config: &'a Data) -> Reader<'a> {
        Reader { config, unreadable: Vec::new() }
    }

    pub(in crate::project) fn give_up(&mut self, setting: &'static str) {
        if !self.unreadable.contains(&setting) {
            self.unreadable.push(setting);
        }
    }

    /// Whether settings may be in `section` that cannot be seen.
    pub(in crate::project) fn is_open(&self, section: &str) -> bool {
        let rest = |data: &Data| match data {
            Data::Object(entries) => entries.iter().any(|(key, _)| &**key == UNKNOWN_REST),
            other => *other == Data::Unknown,
        };
        rest(self.config) || rest(get(self.config, section))
    }

    fn read<T>(&mut self, setting: &'static str, as_type: fn(&'a Data) -> Option<T>) -> Option<T> {
        let data = get(self.config, setting);
        let value = as_type(data);
        if value.is_none() && !matches!(data, Data::Undefined | Data::Null) {
            self.give_up(setting);
        }
        value
    }

    pub(in crate::project) fn flag(&mut self, setting: &'static str) -> Option<bool> {
        self.read(setting, |data| if let Data::Bool(flag) = data { Some(*flag) } else { None })
    }

    pub(in crate::project) fn number(&mut self, setting: &'static str) -> Option<f64> {
        self.read(
            setting,
            |data| if let Data::Number(number) = data { Some(*number) } else { None },
        )
    }

    pub(in crate::project) fn text(&mut self, setting: &'static str) -> Option<&'a str> {
        self.read(setting, |data| if let Data::String(text) = data { Some(&**text) } else { None })
    }

    /// One string or a list of them. `default` stands in for what is not set or not known.
    pub(in crate::project) fn texts(
        &mut self,
        setting: &'static str,
        default: &[&str],
    ) -> Vec<String> {
        let data = get(self.config, setting);
        let mut texts = Vec::new();
        let mut use_default = matches!(data, Data::Undefined | Data::Null);
        for item in items(data) {
            match item {
                Data::String(text) => texts.push(text.to_string()),
                Data::Undefined | Data::Null | Data::Bool(false) => {}
                _ => {
                    self.give_up(setting);
                    use_default = true;
                }
            }
        }
        texts.extend(default.iter().filter(|_| use_default).map(|&text| text.to_owned()));
        texts
    }

    /// The sources of the regular expressions in a setting, written as strings or as literals.
    pub(in crate::project) fn patterns(&mut self, setting: &'static str) -> Vec<String> {
        let all = items(get(self.config, setting));
        let sources: Vec<_> = all.iter().filter_map(Reader::regex_source).collect();
        if sources.len() < all.len() {
            self.give_up(setting);
        }
        sources
    }

    pub(in crate::project) fn regex_source(data: &Data) -> Option<String> {
        match data {
            Data::String(source) => Some(source.to_string()),
            Data::Regex(literal) => {
                let (source, flags) = literal[1..].rsplit_once('/')?;
                Some(format!("{}{source}", if flags.contains('i') { "(?i)" } else { "" }))
            }
            _ => None,
        }
    }

    /// One that looks around is left out, and reported.
    pub(in crate::project) fn compile(
        &mut self,
        setting: &'static str,
        sources: impl IntoIterator<Item = String>,
    ) -> Vec<PathPattern> {
        let patterns: Vec<_> =
            sources.into_iter().map(|source| PathPattern::new(&source)).collect();
        if patterns.iter().any(Option::is_none) {
            self.give_up(setting);
        }
        patterns.into_iter().flatten().collect()
    }

    /// The config by content, with paths resolved against `root` and without the `ignored`
    /// settings. What cannot be read counts as `origin`, since it may differ from any other.
    pub(in crate::project) fn key(
        &self,
        tree: &Tree,
        root: &Path,
        ignored: &[&str],
        origin: Key,
    ) -> Key {
        let hasher = Hasher { tree, root, ignored, origin };
        hasher.hash(self.config, &mut String::new()).unwrap_or_default()
    }

    pub(in crate::project) fn notice(&self, file: &Path, section: &str) -> Option<Notice> {
        let detail = if self.is_open(section) {
            "some of its settings come from code that is known only at run time".to_owned()
        } else if self.unreadable.is_empty() {
            return None;
        } else {
            format!("known only at run time: `{}`", self.unreadable.join("`, `"))
        };
        Some(notice(file, Reason::UnreadableConfig, &detail))
    }
}

struct Hasher<'a> {
    tree: &'a Tree,
    root: &'a Path,
    ignored: &'a [&'a str],
    origin: Key,
}

impl Hasher<'_> {
    /// `None` for what says nothing, so that `{ test: {} }` is the same as no config.
    fn hash(&self, data: &Data, setting: &mut String) -> Option<Key> {
        let (kind, content) = match data {
            Data::Undefined => return None,
            Data::Null => ("null", Key::default()),
            Data::Bool(flag) => ("boolean", Key(u64::from(*flag))),
            Data::Number(number) => ("number", Key(number.to_bits())),
            Data::BigInt(digits) => ("bigint", Key::of(&**digits)),
            Data::Regex(literal) => ("regex", Key::of(&**literal)),
            Data::String(text) => ("string", self.text(text, setting)),
            Data::Array(items) => {
                let keys = items.iter().map(|item| self.hash(item, setting).unwrap_or_default());
                ("array", keys.collect())
            }
            Data::Object(entries) => {
                let keys =
                    entries.iter().filter_map(|(name, value)| self.entry(name, value, setting));
                let mut keys: Vec<Key> = keys.collect();
                if keys.is_empty() {
                    return None;
                }
                keys.sort_unstable();
                ("object", keys.into_iter().collect())
            }
            _ => ("unknown", self.origin),
        };
        Some(Key::of(kind).then(content))
    }

    fn text(&self, text: &str, setting: &str) -> Key {
        let is_relative = matches!(text.split('/').next(), Some("." | ".."));
        if !is_relative && !Path::new(text).starts_with(self.tree.anchor()) {
            return Key::of(text);
        }
        let path = self.tree.key(&join(self.root, text)).then(u64::from(text.ends_with('/')));
        // A test can see how these are spelled.
        let is_visible =
            ["test.env.", "test.provide.", "define."].iter().any(|it| setting.starts_with(it));
        if is_relative && is_visible { path.then(text) } else { path }
    }

    fn entry(&self, name: &str, value: &Data, setting: &mut String) -> Option<Key> {
        let outer = setting.len();
        setting.extend([if outer == 0 { "" } else { "." }, name]);
        let key = if self.ignored.contains(&&**setting) { None } else { self.hash(value, setting) };
        setting.truncate(outer);
        Some(Key::of(name).then(key?))
    }
}
