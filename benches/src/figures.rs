//! A measure's results, and their arithmetic.

use std::time::Duration;

use serde_json::{Value, json};

/// Each figure's key, what it is in words, and its value. One that is not finite could not be had.
pub type Figures = Vec<(&'static str, &'static str, f64)>;

/// The value that this many per cent of `times` do not pass, in milliseconds.
pub fn percentile(times: &mut [Duration], per_cent: usize) -> f64 {
    times.sort_unstable();
    let time = times.get((times.len() * per_cent).div_ceil(100).saturating_sub(1));
    time.filter(|time| **time < Duration::MAX).map_or(f64::INFINITY, |time| time.as_secs_f64() * 1000.0)
}

/// To three figures, or to a whole number.
pub fn rounded(value: f64) -> Value {
    match value.abs() {
        size if !size.is_finite() => Value::Null,
        size if size >= 100.0 || size.fract() == 0.0 => json!(value.round() as i64),
        size => {
            let scale = 10_f64.powi(2 - size.log10().floor() as i32);
            json!((value * scale).round() / scale)
        }
    }
}
