//! Numbers as people read them.

/// How the numbers of one measure are shown, so that they line up.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Notation {
    is_percent: bool,
    decimals: usize,
}

impl Notation {
    /// About three figures for the largest of `values`.
    pub fn of(is_percent: bool, values: impl Iterator<Item = f64>) -> Self {
        let decimals = match values.map(f64::abs).fold(0.0, f64::max) {
            _ if is_percent => 0,
            ..10.0 => 2,
            ..1000.0 => 1,
            _ => 0,
        };
        Self { is_percent, decimals }
    }

    /// With no unit.
    pub fn bare(self, value: f64) -> String {
        let text = format!("{:.*}", self.decimals, if self.is_percent { value * 100.0 } else { value });
        text.strip_prefix('-').filter(|rest| rest.parse() == Ok(0.0)).unwrap_or(&text).into()
    }

    pub fn show(self, value: f64) -> String {
        self.bare(value) + if self.is_percent { "%" } else { "" }
    }

    pub fn range(self, (low, high): (f64, f64)) -> String {
        format!("{} to {}", self.bare(low), self.show(high))
    }

    /// With no noughts at the end, for an axis or a single run.
    pub fn short(self, value: f64) -> String {
        let rounded = |value: f64| (value * 1e3).round() / 1e3 + 0.0;
        if self.is_percent { self.show(value) } else { rounded(value).to_string() }
    }
}
