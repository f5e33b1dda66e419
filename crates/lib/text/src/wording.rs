//! Numbers, plurals and tables for people to read.

/// A longer cell pushes only its own row to the right.
const WIDEST_COLUMN: usize = 60;

pub fn compact(number: f64) -> String {
    let units = [(1e9, "B"), (1e6, "M"), (1e3, "k")];
    let (size, unit) = units.into_iter().find(|(size, _)| number >= *size).unwrap_or((1.0, ""));
    let scaled = number / size;
    let digits = if scaled < 100.0 { (scaled * 10.0).round() / 10.0 } else { scaled.round() };
    format!("{digits}{unit}")
}

pub fn dollars(amount: f64) -> String {
    // Under ten cents, two significant digits.
    let small = |digits: usize| format!("${amount:.digits$}").trim_end_matches('0').to_owned();
    match amount {
        ..0.000_05 => "$0".to_owned(),
        ..0.01 => small(4),
        ..0.095 => small(3),
        ..1000.0 => format!("${amount:.2}"),
        _ => format!("${}", compact(amount)),
    }
}

pub fn duration(ms: u64) -> String {
    match ms {
        ..1000 => format!("{ms} ms"),
        1000..120_000 => format!("{} s", compact(ms as f64 / 1e3)),
        _ => format!("{} min", ms / 60_000),
    }
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The `command` provider's model has no name of its own.
pub fn model(provider: &str, model: &str) -> String {
    match provider == model {
        true => provider.to_owned(),
        false => [provider, " ", model].concat().trim().to_owned(),
    }
}

/// Rows of cells as aligned lines.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN)
    };
    let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        one_line(cells.collect::<String>().trim_end()) + "\n"
    };
    rows.iter().map(line).collect()
}

pub fn one_line(text: &str) -> String {
    text.replace(['\r', '\n'], " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_about_three_digits() {
        assert_eq!(
            [0.0, 1.5, 999.0, 1250.0, 204_900.0, 2e7].map(compact).join(" "),
            "0 1.5 999 1.3k 205k 20M"
        );
        assert_eq!(
            [0.0, 0.00312, 0.0456, 3.0, 4200.0].map(dollars).join(" "),
            "$0 $0.0031 $0.046 $3.00 $4.2k"
        );
        assert_eq!([7, 1500, 600_000].map(duration).join(", "), "7 ms, 1.5 s, 10 min");
    }
}
