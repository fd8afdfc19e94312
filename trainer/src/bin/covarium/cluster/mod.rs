//! The `cluster` command.

mod arguments;
mod pictures;
mod results;
mod tables;

use std::path::Path;

use covarium::{Error, Task};
use covarium_cluster::{Fit, Options, Rows};

pub use arguments::Cluster;
use arguments::Count;
use results::Summary;

use crate::failure::Failure;
use crate::terminal::{TERMINAL, note};

impl Cluster {
    pub fn run(&self, json: bool) -> Result<(), Failure> {
        for input in &self.inputs {
            input.metadata().map_err(|cause| Error::Io { path: input.clone(), cause })?;
        }
        let has_dumps = self.files.decoding()?.raw.is_some();
        let is_picture = |path: &Path| path.is_dir() || has_dumps || covarium::is_picture(path);
        let (items, summary) = match self.inputs.iter().filter(|path| is_picture(path)).count() {
            0 => tables::sort(self, self.options()?)?,
            all if all == self.inputs.len() => pictures::sort(self, self.options()?)?,
            _ => {
                return Err(Failure::usage("give either pictures and folders of them, or tables"));
            }
        };
        if self.summary {
            return crate::printing::print(&summary, json);
        }
        items.print(json)?;
        summary.tell();
        Ok(())
    }

    /// Settles the number of groups, and finds them. `origin` was subtracted from the points.
    fn fit(
        &self,
        points: &dyn Rows,
        origin: &[f32],
        options: &Options,
    ) -> Result<Fit, covarium_cluster::Error> {
        let k = if let Some(Count::Given(k)) = self.k {
            k
        } else {
            let suggestion = covarium_cluster::suggest_count(points, options)?;
            let doubt =
                if suggestion.is_clear { "" } else { ". No number stands out, so try several" };
            note(format!(
                "suggesting -k {}; the next best are {:?}{doubt}",
                suggestion.count, suggestion.others
            ));
            suggestion.count
        };
        let task = Task::start(&TERMINAL, "Clustering", None);
        let fit = covarium_cluster::fit_from_origin(points, origin, k, options)?;
        drop(task);
        if fit.clustering.count() < k {
            note(format!(
                "only {} groups could be made, as too few of the items differ",
                fit.clustering.count()
            ));
        }
        Ok(fit)
    }

    /// Fails with the name of the first of these options that was given.
    fn refuse(options: &[(&str, bool)], reason: &str) -> Result<(), Failure> {
        options
            .iter()
            .find(|(_, is_given)| *is_given)
            .map_or(Ok(()), |(name, _)| Err(Failure::usage(format!("--{name} {reason}"))))
    }
}

/// Each item's group, and the summary.
type Sorted = (results::Items, Summary);
