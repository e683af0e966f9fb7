//! The progress line of a slow run. It shows only on a terminal.

use std::sync::Once;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use twintest_engine::{Analysis, Analyzer};

/// A run that is quicker than this shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) fn run(analyzer: &Analyzer, started: Instant) -> Analysis {
    let files = analyzer.test_files().len() as u64;
    let bar = ProgressBar::with_draw_target(Some(files), ProgressDrawTarget::hidden());
    let show = Once::new();
    let analysis = analyzer.run(&|| {
        if started.elapsed() > PATIENCE {
            show.call_once(|| {
                let style =
                    ProgressStyle::with_template("Analyzing {human_pos} of {human_len} files");
                bar.set_style(style.expect("the template is valid"));
                bar.set_draw_target(ProgressDrawTarget::stderr());
            });
        }
        bar.inc(1);
    });
    bar.finish_and_clear();
    analysis
}
