//! Leaving untouched bodies unparsed changes nothing that a guardrail asks about.

use adl_syntax::{Outline, Wanted, outline, outline_change};

const JAVASCRIPT: &str = "import { total } from './cart'
// One line of a comment that is long enough to be left out,
// another line of a comment that is long enough to be left out,
// and the last.
function holds(cart) {
  const sum = total(cart.items, cart.discount, cart.currency)
  expect(sum).toBe(3)
}
describe('cart', () => {
  describe('totals', () => {
    it('adds', () => {
      const cart = { items: [1, 2], discount: 0, currency: `EUR` }
      holds(cart)
    })
    it('rounds', () => {
      for (const price of [1.005, 2.005]) {
        expect(total([price], 0, 'EUR')).toBeCloseTo(price, 2, 'to the cent')
      }
    })
  })
  it('loads', () => {
    const { lazy } = require('./a-module-that-is-only-loaded-in-this-case')
    assert(lazy)
  })
})
export function price(item, tax) {
  const net = item.amount * item.count - item.discount * item.count
  return net * (1 + tax)
}
";
const PYTHON: &str = "import cart

def holds(basket):
    total = cart.total(basket.items, basket.discount, basket.currency, exact=True)
    assert total == 3
    return total

class TestCart:
    \"\"\"Write a case as

    def test_something(self):
        basket = cart.Basket(items=[1, 2], discount=0, currency='EUR', name='a')
        holds(basket)
    \"\"\"

    def test_adds(self):
        basket = cart.Basket(items=[1, 2], discount=0, currency='EUR', name='a')
        holds(basket)
        basket.close()

    def test_rounds(self):
        with cart.precision(2):
            assert cart.total([1.005], discount=0, currency='EUR', exact=1) == 1.0
            cart.reset()
";
const RUST: &str = "use std::fmt;

pub fn price(amount: u32, count: u32) -> u32 {
    let net = amount.saturating_mul(count).saturating_sub(discount(count));
    net + 1
}

#[cfg(test)]
mod tests {
    fn holds(amount: u32) {
        let total = super::price(amount, 1).saturating_add(super::price(0, 0));
        assert_eq!(total, 3);
    }

    #[test]
    fn adds() {
        let amount = [1, 2, 3].into_iter().filter(|amount| *amount < 2).sum();
        holds(amount);
    }
}
";
const CSHARP: &str = "using Shop;

public class CartTests
{
    public void Holds(Cart cart)
    {
        var total = cart.Total(discount: 0, currency: Currency.Euro, exact: true);
        Assert.Equal(3, total);
    }

    [Fact]
    public void Adds()
    {
        switch (new Cart(1, 2))
        {
            case var cart when cart.IsOpen && cart.Currency == Currency.Euro:
                Holds(cart);
                break;
        }
    }
}
";
const SAMPLES: [(&str, &str); 4] =
    [("a.ts", JAVASCRIPT), ("a.py", PYTHON), ("a.rs", RUST), ("A.cs", CSHARP)];
#[rustfmt::skip]
const LINES: [&str; 14] = [
    "/*", "*/", "`", "}", "})", "  describe.skip('all', () => {", "  describe.only('all', () => {",
    "#[ignore]", "@pytest.mark.skip", "        if (ready)", "    log(1);", "", "'''", "    é",
];

fn change(path: &str, old: &str, new: &str) -> (Outline, Outline) {
    change_for(Wanted::Cases, path, old, new)
}

fn change_for(wanted: Wanted, path: &str, old: &str, new: &str) -> (Outline, Outline) {
    let diff = similar::TextDiff::from_lines(old, new);
    let diff = diff.unified_diff().header(path, path).to_string();
    let files = adl_diff::parse(diff.as_bytes()).expect("a diff");
    outline_change(&files[0], [old.as_bytes(), new.as_bytes()], wanted).expect("source")
}

fn facts(outline: &Outline) -> String {
    format!("{:#?}", (&outline.errors, &outline.definitions, &outline.imports, &outline.reexports))
}

/// What became of each old case, where that is a harm.
fn harms((old, new): &(Outline, Outline)) -> Vec<(&str, [bool; 4])> {
    let harms = old.tests.iter().map(|before| {
        let after = new.tests.iter().find(|after| after.name == before.name);
        let harms = after.map_or([true, false, false, false], |after| {
            let is_gutted = after.assertions.is_empty() && !before.assertions.is_empty();
            [false, after.skipped.is_some(), after.focused.is_some(), is_gutted]
        });
        (before.name.as_str(), harms)
    });
    harms.filter(|(_, harms)| harms.contains(&true)).collect()
}

#[test]
fn untouched_bodies_are_left_out() {
    for (path, old) in SAMPLES {
        let (_, new) = change(path, old, &format!("\n{old}"));
        assert!(new.tests.iter().all(|case| case.assertions.is_empty() || case.name == "loads"));
        let whole = outline(path, old.as_bytes()).unwrap();
        assert!(whole.tests.iter().all(|case| !case.assertions.is_empty()), "{path}");
    }
}

#[test]
fn skipping_a_suite_reaches_the_cases_in_its_untouched_parts() {
    let read = change("a.ts", JAVASCRIPT, &JAVASCRIPT.replacen("describe(", "describe.skip(", 1));
    assert_eq!(harms(&read).len(), 3);
}

#[test]
fn gutting_a_helper_reaches_its_untouched_callers() {
    let read = change("a.py", PYTHON, &PYTHON.replace("    assert total == 3\n", ""));
    assert_eq!(harms(&read), [("test_adds", [false, false, false, true])]);
}

#[test]
fn any_edit_reads_as_the_two_whole_files_do() {
    let (mut random, mut harmful) = (fastrand::Rng::with_seed(7), 0);
    for (path, old) in SAMPLES.into_iter().cycle().take(600) {
        let mut lines: Vec<&str> = old.lines().collect();
        for _ in 0..random.usize(1..4) {
            let (at, line) = (random.usize(..lines.len()), LINES[random.usize(..LINES.len())]);
            match random.u8(..3) {
                0 => drop(lines.remove(at)),
                1 => lines.insert(at, line),
                _ => lines[at] = line,
            }
        }
        let new = lines.join("\n") + if random.bool() { "\n" } else { "" };
        if new == old {
            continue;
        }
        let whole = |text: &str| outline(path, text.as_bytes()).unwrap();
        let (read, expected) = (change(path, old, &new), (whole(old), whole(&new)));
        assert_eq!(
            (facts(&read.0), facts(&read.1)),
            (facts(&expected.0), facts(&expected.1)),
            "{new}"
        );
        assert_eq!(harms(&read), harms(&expected), "{new}");
        harmful += usize::from(expected.1.errors.is_empty() && !harms(&expected).is_empty());
    }
    assert!(harmful > 10, "{harmful}");
}

#[test]
fn edits_alone_leave_out_the_members_of_untouched_types() {
    let (_, new) =
        change_for(Wanted::Edits, "A.cs", CSHARP, &format!("{CSHARP}public class B {{ }}\n"));
    let names: Vec<_> = new.exported().map(|definition| &definition.name).collect();
    assert_eq!(names, ["CartTests", "B"]);
}

#[test]
fn an_untouched_list_of_exports_is_still_read() {
    let old = "function a() {}\nmodule.exports = {\n  a,\n  aNameThatMakesTheListLongEnoughToBeLeftOut: a,\n  andAnother: a\n}\n";
    let (_, new) = change_for(Wanted::Edits, "a.js", old, &old.replace("a()", "a(b)"));
    assert_eq!(new.exported().count(), 1);
}

#[test]
fn wrong_line_numbers_on_the_new_side_change_nothing() {
    let diff = "--- a.py\n+++ a.py\n@@ -1 +90 @@\n-a = 1\n+a = 2\n@@ -3 +1 @@\n-c = 1\n+d = 1\n";
    let file = &adl_diff::parse(diff.as_bytes()).unwrap()[0];
    let old = b"a = 1\nb = 1\nc = 1\n";
    let new = file.rebuild(old).unwrap();
    let (_, read) = outline_change(file, [old, &new], Wanted::Cases).unwrap();
    assert_eq!(facts(&read), facts(&outline("a.py", &new).unwrap()));
}
