//! Means, and their 95% confidence intervals.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The upper quantile of an interval that leaves out 2.5% on each side.
const QUANTILE: f64 = 0.975;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub mean: f64,
    /// The sample's standard deviation. One value has none.
    pub deviation: Option<f64>,
    pub interval: Option<(f64, f64)>,
}

/// The mean, with Student's t interval.
pub fn student(values: &[f64]) -> Option<Estimate> {
    let (first, count) = (values.first()?, values.len() as f64);
    // Measured from the first, so that values that are all the same have exactly that mean.
    let mean = first + values.iter().map(|value| value - first).sum::<f64>() / count;
    let Ok(t) = StudentsT::new(0.0, 1.0, count - 1.0) else {
        return Some(Estimate { mean, deviation: None, interval: None });
    };
    let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
    let reach = t.inverse_cdf(QUANTILE) * deviation / count.sqrt();
    Some(Estimate { mean, deviation: Some(deviation), interval: Some((mean - reach, mean + reach)) })
}

/// The share of ones among ones and noughts, with Wilson's score interval. Unlike Student's, it has
/// a width even when every run agrees.
pub fn wilson(values: &[f64]) -> Option<Estimate> {
    let (deviation, count) = (student(values)?.deviation, values.len() as f64);
    let (mean, z) = (values.iter().sum::<f64>() / count, Normal::standard().inverse_cdf(QUANTILE));
    let centre = (mean + z * z / (2.0 * count)) / (1.0 + z * z / count);
    let reach =
        z * (mean * (1.0 - mean) / count + (z / (2.0 * count)).powi(2)).sqrt() / (1.0 + z * z / count);
    let interval = ((centre - reach).clamp(0.0, mean), (centre + reach).clamp(mean, 1.0));
    Some(Estimate { mean, deviation, interval: Some(interval) })
}

/// The expected values are SciPy 1.17's, from `ttest_1samp` and `binomtest`.
#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(estimate: Option<Estimate>, expected: [f64; 3]) {
        let Estimate { mean, interval, .. } = estimate.unwrap();
        let actual = [mean, interval.unwrap().0, interval.unwrap().1];
        assert!(
            actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-8),
            "{actual:?} is not {expected:?}"
        );
    }

    #[test]
    fn students_intervals_agree_with_scipy() {
        assert_near(student(&[3.0, 8.0]), [5.5, -26.265511840436737, 37.26551184043674]);
        assert_near(
            student(&[61.0, 74.0, 58.0, 66.0, 90.0, 71.0, 63.0]),
            [69.0, 59.01052419854296, 78.98947580145705],
        );
        assert_near(
            student(&[-12.5, 4.0, -7.25, 0.0, -30.0]),
            [-9.15, -25.648252649206896, 7.348252649206893],
        );
        let many: Vec<f64> = (0..200).map(|number| f64::from(number * number % 17)).collect();
        assert_near(student(&many), [8.01, 7.219362801947336, 8.800637198052662]);
    }

    #[test]
    fn wilsons_intervals_agree_with_scipy() {
        let share = |ones, all| wilson(&(0..all).map(|run| f64::from(run < ones)).collect::<Vec<_>>());
        assert_near(share(0, 20), [0.0, 0.0, 0.16112515805281935]);
        assert_near(share(20, 20), [1.0, 0.8388748419471808, 1.0]);
        assert_near(share(7, 10), [0.7, 0.39677814746114526, 0.892208732593699]);
        assert_near(share(1, 1), [1.0, 0.20654931437723745, 1.0]);
    }

    #[test]
    fn no_values_have_no_mean_one_has_no_interval_and_equal_ones_have_no_spread() {
        assert_eq!((student(&[]), wilson(&[])), (None, None));
        assert_eq!(student(&[4.0]), Some(Estimate { mean: 4.0, deviation: None, interval: None }));
        assert_eq!(student(&[0.1; 10]).unwrap().interval, Some((0.1, 0.1)));
    }
}
