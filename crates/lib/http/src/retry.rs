//! When to try again and how long to wait, by the rules of the providers' own SDKs.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;

/// Longer waits are read as this, so that adding one to a clock cannot overflow.
const LONGEST_WAIT: Duration = Duration::from_secs(366 * 24 * 60 * 60);

/// A header's value, trimmed, when it is present and is text.
pub fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

/// 408, 409, 429 and 5xx, unless `x-should-retry` says otherwise.
pub fn is_retryable(status: StatusCode, headers: &HeaderMap) -> bool {
    match header_text(headers, "x-should-retry") {
        Some("true") => true,
        Some("false") => false,
        _ => matches!(status.as_u16(), 408 | 409 | 429 | 500..),
    }
}

/// The wait that the server asks for: `retry-after-ms`, else `retry-after` in seconds or as a date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| header_text(headers, name)?.parse::<f64>().ok().filter(|n| n.is_finite());
    let until_date = || {
        let date = DateTimeParser::new().parse_timestamp(header_text(headers, "retry-after")?);
        Some(date.ok()?.duration_since(Timestamp::now()).as_secs_f64())
    };
    let seconds = number("retry-after-ms")
        .map(|milliseconds| milliseconds / 1000.0)
        .or_else(|| number("retry-after"))
        .or_else(until_date)?;
    Some(Duration::from_secs_f64(seconds.clamp(0.0, LONGEST_WAIT.as_secs_f64())))
}

/// The wait after `retries` earlier retries: half a second, doubling to eight, less up to a quarter.
pub fn backoff(retries: u32) -> Duration {
    Duration::from_millis(500 << retries.min(4)).mul_f64(1.0 - fastrand::f64() / 4.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(pairs: &[(&'static str, &str)]) -> HeaderMap {
        let parse = |(name, value): &(&str, &str)| (name.parse().unwrap(), value.parse().unwrap());
        pairs.iter().map(parse).collect()
    }

    #[test]
    fn every_form_of_retry_after_is_read_in_full() {
        let wait = |value| retry_after(&headers(&[("retry-after", value)]));
        assert_eq!(wait("7200"), Some(Duration::from_secs(7200)));
        assert_eq!(wait("1.5"), Some(Duration::from_millis(1500)));
        assert_eq!(wait("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert_eq!(wait("Fri, 01 Jan 2100 00:00:00 GMT"), Some(LONGEST_WAIT));
        assert_eq!(wait("1e300"), Some(LONGEST_WAIT));
        assert_eq!((wait("soon"), wait("NaN")), (None, None));
        let both = headers(&[("retry-after", "9"), ("retry-after-ms", "250")]);
        assert_eq!(retry_after(&both), Some(Duration::from_millis(250)));
    }

    #[test]
    fn the_server_can_overrule_the_status() {
        let says = |value| headers(&[("x-should-retry", value)]);
        assert!(is_retryable(StatusCode::from_u16(529).unwrap(), &HeaderMap::new()));
        assert!(!is_retryable(StatusCode::UNAUTHORIZED, &HeaderMap::new()));
        assert!(!is_retryable(StatusCode::TOO_MANY_REQUESTS, &says("false")));
        assert!(is_retryable(StatusCode::BAD_REQUEST, &says("true")));
    }

    #[test]
    fn backoff_doubles_up_to_eight_seconds() {
        assert!((375..=500).contains(&backoff(0).as_millis()));
        assert!((750..=1000).contains(&backoff(1).as_millis()));
        assert!((6000..=8000).contains(&backoff(u32::MAX).as_millis()));
    }
}
