//! The runner's command lines among a package's scripts.

use crate::resolve::Package;

/// The arguments of one command.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Invocation(Vec<String>);

/// Every command in the scripts of `package` that starts `program`.
pub(super) fn invocations(package: &Package, program: &str) -> Vec<Invocation> {
    if !package.mentions(program) {
        return Vec::new();
    }
    let scripts = package.json()["scripts"].as_object().into_iter().flat_map(|map| map.values());
    let scripts =
        scripts.filter_map(|script| script.as_str()).filter(|text| text.contains(program));
    let commands =
        scripts.flat_map(|script| script.split(['&', '|', ';'])).filter_map(shlex::split);
    let arguments = |mut words: Vec<String>| {
        let name = |word: &String| word.rsplit('/').next()?.split('.').next().map(str::to_owned);
        let at = words.iter().position(|word| name(word).as_deref() == Some(program))?;
        Some(Invocation(words.split_off(at + 1)))
    };
    commands.filter_map(arguments).collect()
}

impl Invocation {
    /// The value of an option, written as `--name value` or `--name=value`.
    pub(super) fn value(&self, names: &[&str]) -> Option<&str> {
        self.values(names).next()
    }

    pub(super) fn words(&self) -> &[String] {
        &self.0
    }

    /// The words that are neither options nor the values of those that are named.
    pub(super) fn operands(&self, names: &[&str]) -> impl Iterator<Item = &str> {
        let before = std::iter::once("").chain(self.0.iter().map(String::as_str));
        let words = self.0.iter().zip(before).take_while(|(word, _)| !word.starts_with('>'));
        words
            .filter(|(word, before)| !word.starts_with('-') && !names.contains(before))
            .map(|(word, _)| &**word)
    }

    pub(super) fn values(&self, names: &[&str]) -> impl Iterator<Item = &str> {
        self.0.iter().enumerate().filter_map(|(at, word)| match word.split_once('=') {
            Some((name, value)) => names.contains(&name).then_some(value),
            None => self.0.get(at + 1).filter(|_| names.contains(&&**word)).map(String::as_str),
        })
    }

    pub(super) fn has(&self, words: &[&str]) -> bool {
        self.0.iter().any(|word| words.contains(&word.strip_suffix("=true").unwrap_or(word)))
    }
}
