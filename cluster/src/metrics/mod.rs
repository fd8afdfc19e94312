//! Scores of labels: against true classes in `agreement`, and from the points alone in `objective`
//! and `silhouette`. A new score is a file beside them.

pub mod agreement;
pub mod objective;
pub mod silhouette;
