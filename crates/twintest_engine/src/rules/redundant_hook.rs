use rustc_hash::{FxHashMap, FxHashSet};

use super::Rule;
use super::member::{File, Member};
use super::report::Report;
use crate::group::{partition, unique};
use crate::summary::{FileSummary, Hook, HookKind, HookOrder};

pub(super) const PAGE: &str = "\
Reports a hook that repeats, to no effect, the hook that runs right beside it.

A hook covers every nested suite, so a nested copy of it only suggests that the suite needs
something special.

## Example

```js
beforeEach(() => {
  vi.clearAllMocks()
})
describe('retry', () => {
  beforeEach(() => {
    vi.clearAllMocks()
  })
})
```

The hooks must be of one kind, with no other hook or test running between them, and doing their work
twice must be the same as doing it once: assigning literal data, emptying a collection, or clearing,
resetting or restoring mocks, stubs and timers. Any other call may add up, and is never reported.

## Fix

Removes the repeat. That is safe unless it holds a comment.
";

const RULE: Rule = Rule::RedundantHook;

pub(super) fn check(report: &mut Report) {
    let mut repeats = report.in_each_file(repeats);
    if repeats.is_empty() {
        return;
    }
    // A hook in a helper or a suite table must be a repeat everywhere that it is registered.
    let found: FxHashSet<_> = repeats.iter().map(|(_, it)| (it.file.index, it.subject)).collect();
    let needed: FxHashSet<_> = File::all(report.files)
        .flat_map(|file| (0..file.summary.hooks.len()).map(move |index| file.hook(index)))
        .filter(|hook| !found.contains(&(hook.file.index, hook.subject)))
        .map(|hook| hook.site)
        .collect();
    repeats.retain(|(_, repeat)| !needed.contains(&repeat.site));

    let repeats = unique(repeats, |(_, repeat)| repeat.site);
    for pairs in partition(repeats, |(original, _)| original.site) {
        let original = pairs[0].0;
        let mut hooks = vec![original];
        hooks.extend(pairs.into_iter().map(|(_, repeat)| repeat));
        // Repeats in sibling suites do not repeat each other.
        let has_original = |hooks: &[Member]| hooks[0].site == original.site;
        let hooks = report.outside_copies(&hooks);
        let Some(hooks) = report.admit_if(RULE, &hooks, has_original) else { continue };
        let kind = original.own_title();
        let (message, action) = match hooks.len() - 1 {
            1 => (format!("a `{kind}` hook repeats another to no effect"), "remove the repeat"),
            n => (format!("{n} `{kind}` hooks repeat another to no effect"), "remove the repeats"),
        };
        report.add(RULE, &hooks, message, action);
    }
}

/// Each repeat, after the outermost hook of its unbroken run.
fn repeats(file: File<'_>) -> Vec<(Member<'_>, Member<'_>)> {
    let hooks = &file.summary.hooks;
    if hooks.iter().filter(|hook| hook.idempotent).count() < 2 {
        return Vec::new();
    }
    // Parents come before their children, so this visits hooks from the outside in.
    let mut order: Vec<usize> = (0..hooks.len()).collect();
    order.sort_by_key(|&index| hooks[index].suite);

    // For a suite and a kind, the hook that began the run which its innermost hook belongs to.
    let mut runs = FxHashMap::<(Option<u32>, HookKind), usize>::default();
    let mut repeats = Vec::new();
    for index in order {
        let hook = &hooks[index];
        let neighbour = scopes(file.summary, hook.suite)
            .find_map(|scope| runs.get(&(scope, hook.kind)).copied())
            .filter(|&outer| is_repeat(file.summary, &hooks[outer], hook));
        runs.insert((hook.suite, hook.kind), neighbour.unwrap_or(index));
        repeats.extend(neighbour.map(|original| (file.hook(original), file.hook(index))));
    }
    repeats
}

/// `suite`, the suites around it, and then the file.
fn scopes(file: &FileSummary, suite: Option<u32>) -> impl Iterator<Item = Option<u32>> {
    std::iter::once(suite).chain(file.ancestors(suite).map(|suite| suite.parent))
}

fn is_repeat(file: &FileSummary, outer: &Hook, inner: &Hook) -> bool {
    let is_same = outer.keys.alpha == inner.keys.alpha && outer.modifiers == inner.modifiers;
    if !(is_same && outer.idempotent && inner.idempotent) || inner.trivial {
        return false;
    }
    // Hooks that run in no order have no neighbours: a suite's other hooks may come between.
    let is_stacked = file.hook_order != HookOrder::Unordered;
    let may_come_between = |hook: &Hook| {
        hook.kind == inner.kind
            && hook.keys.alpha != inner.keys.alpha
            && [outer.suite, inner.suite].contains(&hook.suite)
    };
    if !is_stacked && outer.suite != inner.suite && file.hooks.iter().any(may_come_between) {
        return false;
    }
    let tests = |hook: &Hook| match hook.suite {
        Some(suite) => file.suites[suite as usize].tests.clone(),
        None => 0..file.tests.len() as u32,
    };
    let is_wrapped = || {
        scopes(file, inner.suite).take_while(|&scope| scope != outer.suite).any(|scope| {
            file.hooks.iter().any(|hook| hook.kind == HookKind::AroundAll && hook.suite == scope)
        })
    };
    match inner.kind {
        HookKind::BeforeEach | HookKind::AfterEach => true,
        HookKind::BeforeAll => tests(outer).start == tests(inner).start && !is_wrapped(),
        HookKind::AfterAll => tests(outer).end == tests(inner).end && !is_wrapped(),
        HookKind::AroundAll | HookKind::AroundEach => false,
    }
}
