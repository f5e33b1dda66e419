//! The limits of Groq's free tier, enforced.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::fake_provider::{Request, Response};

/// An allowance that refills evenly over its period.
struct Bucket {
    name: &'static str,
    size: f64,
    left: f64,
    period_seconds: f64,
    counts_tokens: bool,
}

impl Bucket {
    fn seconds_until(&self, wanted: f64) -> f64 {
        (wanted - self.left).max(0.0) / self.size * self.period_seconds
    }
}

/// Lets `answer` see only the requests that the free tier would. A request costs its prompt plus
/// its whole output cap. `minute` is how long a minute lasts, so that tests need not wait for one.
pub fn groq_free_tier(
    minute: Duration,
    answer: impl Fn(&Request) -> Response + Send + Sync,
) -> impl Fn(&Request) -> Response + Send + Sync {
    let bucket = |name, size, minutes: f64, counts_tokens| {
        let period_seconds = minute.as_secs_f64() * minutes;
        Bucket { name, size, left: size, period_seconds, counts_tokens }
    };
    let buckets = [
        bucket("tokens per minute (TPM)", 8_000.0, 1.0, true),
        bucket("tokens per day (TPD)", 200_000.0, 1440.0, true),
        bucket("requests per minute (RPM)", 30.0, 1.0, false),
        bucket("requests per day (RPD)", 1_000.0, 1440.0, false),
    ];
    let state = Mutex::new((Instant::now(), buckets));
    move |request| {
        let tokens = (request.prompt_tokens() + request.output_cap()) as f64;
        let cost = |bucket: &Bucket| if bucket.counts_tokens { tokens } else { 1.0 };
        let (refilled, buckets) = &mut *state.lock().expect("no handler panicked");
        let elapsed = std::mem::replace(refilled, Instant::now()).elapsed().as_secs_f64();
        for bucket in buckets.iter_mut() {
            let refill = elapsed / bucket.period_seconds * bucket.size;
            bucket.left = (bucket.left + refill).min(bucket.size);
        }
        let response = match buckets.iter().find(|bucket| cost(bucket) > bucket.left) {
            Some(spent) => refusal(spent, cost(spent)),
            None => {
                buckets.iter_mut().for_each(|bucket| bucket.left -= cost(bucket));
                answer(request)
            }
        };
        let [per_minute, ..] = &buckets;
        let reset = per_minute.seconds_until(per_minute.size);
        response
            .header("x-ratelimit-limit-tokens", per_minute.size)
            .header("x-ratelimit-remaining-tokens", per_minute.left.floor())
            .header("x-ratelimit-reset-tokens", format!("{reset:.3}s"))
    }
}

fn refusal(bucket: &Bucket, cost: f64) -> Response {
    let message =
        format!("Over the limit on {}: limit {}, requested {cost}", bucket.name, bucket.size);
    if cost > bucket.size {
        return Response::error(413, "rate_limit_exceeded", &message);
    }
    let wait = format!("{:.3}", bucket.seconds_until(cost) + 0.001);
    Response::error(429, "rate_limit_exceeded", &message).header("retry-after", wait)
}
