//! Counts the tokens in a text: exactly for o200k models, and on the high side for the rest.

mod o200k;
mod pieces;
mod slots;

const LONGEST_TOKEN_BYTES: usize = 128;
const O200K_FAMILIES: [&str; 8] =
    ["gpt-oss", "gpt-4o", "gpt-4.1", "gpt-5", "chatgpt-4o", "o1", "o3", "o4"];

/// How a model's tokens are counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tokenizer {
    O200k,
    /// The model's own tokenizer is not at hand.
    Estimate,
}

impl Tokenizer {
    /// The tokenizer of a model, named with or without its vendor (`openai/gpt-oss-120b`).
    pub fn of_model(model: &str) -> Self {
        let name = model.rsplit('/').next().unwrap_or(model).to_ascii_lowercase();
        let is_o200k = O200K_FAMILIES.iter().any(|family| name.starts_with(family));
        if is_o200k { Self::O200k } else { Self::Estimate }
    }

    /// Never more than the text's length in bytes.
    pub fn count(self, text: &str) -> usize {
        self.count_within(text, usize::MAX).unwrap_or(usize::MAX)
    }

    /// The count, unless it is over `limit`. Stops as soon as that is known.
    pub fn count_within(self, text: &str, limit: usize) -> Option<usize> {
        if text.len().div_ceil(LONGEST_TOKEN_BYTES) > limit {
            return None;
        }
        let mut tenths = 0;
        for piece in pieces::of(text) {
            tenths += match self {
                Self::O200k => 10 * o200k::tokens_in(piece.as_bytes()),
                Self::Estimate => estimated_tenths(piece),
            };
            if tenths.div_ceil(10) > limit {
                return None;
            }
        }
        Some(tenths.div_ceil(10))
    }
}

/// Smaller vocabularies split words more often, numbers into digits and other scripts into bytes.
fn estimated_tenths(piece: &str) -> usize {
    let digits = piece.bytes().filter(u8::is_ascii_digit).count();
    let beyond_ascii = piece.bytes().filter(|byte| !byte.is_ascii()).count();
    let tenths = (16 * o200k::tokens_in(piece.as_bytes())).max(10 * digits).max(9 * beyond_ascii);
    tenths.min(10 * piece.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_equal_the_reference_encoder_on_random_text() {
        let fragments: Vec<&str> = "fn|Main|HTTPServer|naïve|ÉCOLE|中文字符|ไทย|e\u{301}|🦀|٣٤|12345|'s|'LL|\
            'ſ| |   |\t|\n|\r\n|\u{b}|\u{a0}|\u{3000}|\u{1f}|//|=>|{|\"|_|-----|aaaaaaa|zqxj|<think>|ǅ|ʰ|ª|Ⅻ|\u{85}|'|A|Ω"
            .split('|')
            .collect();
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..10_000 {
            let length = random.usize(0..12);
            let text: String =
                (0..length).filter_map(|_| random.choice(&fragments).copied()).collect();
            let expected = bpe_openai::o200k_base().count(text.as_str());
            assert_eq!(Tokenizer::O200k.count(&text), expected, "{text:?}");
            assert!(
                (expected..=text.len()).contains(&Tokenizer::Estimate.count(&text)),
                "{text:?}"
            );
        }
    }

    #[test]
    fn models_are_told_by_their_family() {
        assert_eq!(Tokenizer::of_model("openai/gpt-oss-120b"), Tokenizer::O200k);
        assert_eq!(Tokenizer::of_model("GPT-4o-mini"), Tokenizer::O200k);
        assert_eq!(Tokenizer::of_model("olmo2"), Tokenizer::Estimate);
    }
}
