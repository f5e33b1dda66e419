//! Shares a token budget among the sections of one prompt.

use adl_dossier::Coverage;
use adl_tokens::Tokenizer;

/// A part of a prompt that can be made shorter.
pub(crate) trait Section {
    /// As much as fits in `room` tokens.
    fn fit(&self, room: usize, tokenizer: Tokenizer) -> Fitted;
}

#[derive(Default)]
pub(crate) struct Fitted {
    pub text: String,
    pub coverage: Coverage,
    /// Nothing was left out, so more room would not help.
    pub is_whole: bool,
}

pub(crate) struct Slot<'a> {
    pub placeholder: &'static str,
    /// The part of the room that this section is sure of, if it needs it.
    pub share: f64,
    pub section: Box<dyn Section + 'a>,
}

impl<'a> Slot<'a> {
    pub fn new(placeholder: &'static str, share: f64, section: impl Section + 'a) -> Self {
        Self { placeholder, share, section: Box::new(section) }
    }
}

/// Gives each slot its share, then offers what is left over to each in turn, first to last.
pub(crate) fn allot(slots: &[Slot], room: usize, tokenizer: Tokenizer) -> Vec<Fitted> {
    let fit = |slot: &Slot, room| {
        let fitted = slot.section.fit(room, tokenizer);
        (tokenizer.count(&fitted.text), fitted)
    };
    let mut all: Vec<_> = slots.iter().map(|slot| fit(slot, share_of(room, slot.share))).collect();
    let mut used: usize = all.iter().map(|(tokens, _)| tokens).sum();
    for (slot, fitted) in slots.iter().zip(&mut all) {
        if !fitted.1.is_whole && used < room {
            used -= fitted.0;
            *fitted = fit(slot, room - used);
            used += fitted.0;
        }
    }
    all.into_iter().map(|(_, fitted)| fitted).collect()
}

pub(crate) fn share_of(room: usize, share: f64) -> usize {
    (room as f64 * share) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    /// This many one-token words.
    struct Words(usize);

    impl Section for Words {
        fn fit(&self, room: usize, _: Tokenizer) -> Fitted {
            let text = " a".repeat(self.0.min(room));
            Fitted { text, is_whole: self.0 <= room, ..Fitted::default() }
        }
    }

    #[test]
    fn a_share_is_kept_and_what_is_not_needed_goes_to_the_next() {
        let slots = [
            Slot::new("small", 0.5, Words(10)),
            Slot::new("large", 0.2, Words(500)),
            Slot::new("last", 0.3, Words(500)),
        ];
        let fitted = allot(&slots, 100, Tokenizer::O200k);
        assert_eq!(fitted.iter().map(|f| f.text.len() / 2).collect::<Vec<_>>(), [10, 60, 30]);
    }
}
