//! `twintest rule`. The docs' page on rules is made from the same text.

use anyhow::Result;
use twintest_engine::rules::{Rule, Severity};

use crate::output;
use crate::style::{BOLD, paint};

pub(crate) fn run(rule: Option<Rule>) -> Result<()> {
    output::print_styled(&rule.map_or_else(list, page))
}

fn list() -> String {
    let width = Rule::ALL.iter().map(|rule| rule.id().len()).max().unwrap_or(0);
    let line = |rule: Rule| {
        let id = paint(BOLD, format_args!("{:width$}", rule.id()));
        format!("{id}  {:7}  {}\n", default_level(rule), rule.summary())
    };
    Rule::ALL.map(line).concat() + "\nRun `twintest rule ID` to read the page of a rule.\n"
}

fn page(rule: Rule) -> String {
    let (id, level, verdict) = (rule.id(), default_level(rule), rule.verdict().name());
    format!(
        "# {id}\n\nDefault level: `{level}`. Verdict: `{verdict}`.\n\n{}\n",
        rule.page().trim_end()
    )
}

fn default_level(rule: Rule) -> &'static str {
    rule.default_severity().map_or("off", Severity::name)
}

#[cfg(test)]
mod tests {
    use twintest_engine::{Gap, Reason};

    use super::*;

    #[test]
    fn the_page_of_reasons_is_current() {
        let mut docs = String::from(
            "# Why something is left out\n\n\
            <!-- Generated from reason.rs. -->\n\n\
            The `reason` of a `test` or `excluded-file` record is one of these codes. The kind is \
            what\n`--fail-on-incomplete` takes.\n\n\
            | Code | Kind | Cause | What to do |\n| --- | --- | --- | --- |\n",
        );
        for &reason in Reason::ALL {
            let kind = match reason.gap() {
                Gap::Read => "reads",
                Gap::Limit => "limits",
                Gap::Expected => "",
            };
            docs += &format!(
                "| `{}` | {kind} | {} | {} |\n",
                reason.code(),
                reason.why(),
                reason.help()
            );
        }
        crate::generated::assert_current("docs/reasons.md", &docs);
    }

    #[test]
    fn the_docs_page_is_current() {
        let mut docs = String::from(
            "# Rules\n\n\
            <!-- Generated from the rules' source files. -->\n\n\
            `twintest rule ID` prints each of these pages. Set a level with `--rule ID=LEVEL`, or \
            under `rules`\nin [the config](configuration.md).\n\n\
            | Rule | Default | Summary |\n| --- | --- | --- |\n",
        );
        for rule in Rule::ALL {
            let id = rule.id();
            docs +=
                &format!("| [`{id}`](#{id}) | {} | {} |\n", default_level(rule), rule.summary());
        }
        for rule in Rule::ALL {
            docs += &format!("\n#{}", page(rule).replace("\n## ", "\n### "));
        }
        crate::generated::assert_current("docs/rules.md", &docs);
    }
}
