//! A count beside its whole.

pub fn share(part: usize, whole: usize) -> String {
    format!("{part}/{whole} ({:.1}%)", 100.0 * part as f64 / whole.max(1) as f64)
}
