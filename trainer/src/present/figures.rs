//! Numbers as the commands and the report both show them.

/// Formats a share from 0 to 1, such as `91.5%`.
pub fn percent(share: impl Into<f64>) -> String {
    format!("{:.1}%", 100.0 * share.into())
}

/// Formats cycles in millions, such as `1.92 M`.
pub fn millions(cycles: u64) -> String {
    format!("{:.2} M", cycles as f64 / 1e6)
}
