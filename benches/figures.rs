//! The arithmetic of the figures that `troupe bench` prints.

use std::time::Duration;

use serde_json::Value;
use troupe_benches::{percentile, rounded};

#[test]
fn a_percentile_counts_what_never_came() {
    let mut times: Vec<Duration> = (1..=100).rev().map(Duration::from_millis).collect();
    assert_eq!([50, 99].map(|per_cent| percentile(&mut times, per_cent)), [50.0, 99.0]);
    times[..2].fill(Duration::MAX);
    assert_eq!(rounded(percentile(&mut times, 99)), Value::Null);
    assert_eq!(rounded(percentile(&mut [], 50)), Value::Null);
}

#[test]
fn figures_keep_three_digits() {
    let shown = [0.0, 0.012345, 1.2345, 99.96, 12345.6].map(|value| rounded(value).to_string());
    assert_eq!(shown, ["0", "0.0123", "1.23", "100.0", "12346"]);
}
