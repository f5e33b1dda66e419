//! From counted lines to the verdict on size.

use adl_dossier::{Class, FileGrowth, Growth, Lines, Size};

pub fn lines(added: u64, removed: u64) -> Lines {
    Lines { added, removed, net: added.cast_signed() - removed.cast_signed() }
}

/// Sums `growth.files`. `window` is the loop's baseline, when the dossier has the loop's state.
pub fn total(growth: &mut Growth, window: Option<Option<Size>>) {
    let add =
        |sum: &mut Lines, added, removed| *sum = lines(sum.added + added, sum.removed + removed);
    for FileGrowth { class, added, removed, inline_tests: inline, .. } in &growth.files {
        let sum = match class {
            Class::Src => &mut growth.src,
            Class::Test => &mut growth.test,
            Class::Docs => &mut growth.docs,
            Class::Generated => &mut growth.generated,
        };
        add(sum, added - inline.added, removed - inline.removed);
        add(&mut growth.test, inline.added, inline.removed);
    }
    let size = Size { src: growth.src.net + growth.docs.net, test: growth.test.net };
    // A window with no baseline yet starts at the present size.
    let baseline = window.map_or_else(Size::default, |baseline| baseline.unwrap_or(size));
    growth.size = size;
    growth.grown = Size {
        src: size.src.saturating_sub(baseline.src),
        test: size.test.saturating_sub(baseline.test),
    };
    growth.measured = true;
    growth.over_budget =
        growth.grown.src > growth.budget.src || growth.grown.test > growth.budget.test;
}
