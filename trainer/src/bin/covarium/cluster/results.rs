//! What `cluster` prints.

use std::io::{self, BufWriter, Write};

use covarium::Error;
use covarium::figures::percent;
use covarium_cluster::{Fit, accuracy, normalised_mutual_information};
use serde::Serialize;

use crate::printing::{Printed, as_field, on_stdout, printable};
use crate::terminal::{note, tell};

/// A column with more distinct labels than this holds names or a measure, and not classes.
const MOST_CLASSES: u32 = 500;

/// Each item's group. Items without names are numbered from 0.
pub struct Items {
    pub names: Option<Vec<String>>,
    pub groups: Vec<u32>,
}

impl Items {
    pub fn print(&self, json: bool) -> Result<(), Error> {
        let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let line = |(index, group): (usize, &u32)| match (
            self.names.as_ref().map(|names| &names[index]),
            json,
        ) {
            (None, false) => writeln!(output, "{index}\t{group}"),
            (None, true) => writeln!(output, r#"{{"item":{index},"cluster":{group}}}"#),
            (Some(name), false) => writeln!(output, "{}\t{group}", as_field(name)),
            (Some(name), true) => writeln!(
                output,
                r#"{{"item":{},"cluster":{group}}}"#,
                serde_json::Value::from(&**name)
            ),
        };
        self.groups
            .iter()
            .enumerate()
            .try_for_each(line)
            .and_then(|()| output.flush())
            .map_err(on_stdout)
    }
}

#[derive(Default, Serialize)]
pub struct Summary {
    items: usize,
    sizes: Vec<usize>,
    method: Option<&'static str>,
    sigma: Option<f64>,
    objective: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    accuracy: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nmi: Option<f64>,
    /// The share of the pictures that the model puts in their own group.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_agreement: Option<f64>,
    /// Where the true classes come from, such as "the labels".
    #[serde(skip)]
    truth: &'static str,
    /// A line about each file or folder that was written.
    #[serde(skip)]
    pub written: Vec<String>,
}

impl Summary {
    pub fn new(groups: &[u32], count: usize, fit: Option<&Fit>) -> Self {
        let mut sizes = vec![0; count];
        groups.iter().for_each(|&group| sizes[group as usize] += 1);
        Self {
            items: groups.len(),
            sizes,
            method: fit.map(|fit| fit.method.name()),
            sigma: fit.and_then(|fit| fit.sigma),
            objective: fit.map(|fit| fit.objective),
            ..Self::default()
        }
    }

    /// Scores the groups against the true classes.
    pub fn compare(&mut self, groups: &[u32], classes: &[u32], truth: &'static str) {
        if classes.iter().chain(groups).any(|&number| number >= MOST_CLASSES) {
            return note(format!(
                "with over {MOST_CLASSES} labels or groups, no accuracy is given"
            ));
        }
        self.accuracy = Some(accuracy(groups, classes));
        self.nmi = Some(normalised_mutual_information(groups, classes));
        self.truth = truth;
    }

    /// Prints the summary on standard error, which leaves standard output to the items.
    pub fn tell(&self) {
        tell(&self.text());
    }
}

impl Printed for Summary {
    fn text(&self) -> String {
        let sizes = Vec::from_iter(self.sizes.iter().map(usize::to_string)).join(", ");
        let mut lines = vec![format!("Groups     {}, with {sizes} items", self.sizes.len())];
        let sigma =
            self.sigma.map(|sigma| format!(", with a sigma of {sigma:.3e}")).unwrap_or_default();
        lines.extend(self.method.map(|method| format!("Method     {method}{sigma}")));
        lines.extend(self.accuracy.zip(self.nmi).map(|(accuracy, nmi)| {
            format!(
                "Accuracy   {} against {}, and an NMI of {nmi:.3}",
                percent(accuracy),
                self.truth
            )
        }));
        lines.extend(self.written.iter().map(|line| printable(line)));
        lines.join("\n")
    }
}
