//! The arguments of the `cluster` command.

use std::path::PathBuf;

use clap::builder::TypedValueParser;
use covarium::Preset;
use covarium::parse::{parse_bytes, parse_camera};
use covarium::table::{Decimal, FirstRow, Origin, TableOptions, Treatment};
use covarium_cluster::{KernelChoice, MAX_CLUSTERS, Method, Options};
use covarium_core::Camera;

use crate::failure::Failure;
use crate::flags::files::FileFlags;
use crate::flags::values::{named, preset};

const PICTURES: &str = "Pictures";
const METHOD: &str = "Method (chosen from the data unless given)";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  covarium cluster captures -k 6 --copy sorted
  covarium cluster readings.csv -k auto --standardise")]
pub struct Cluster {
    /// Folders of pictures, to any depth; or tables: CSV, TSV or .npy
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The number of groups, or `auto` for a suggestion
    #[arg(short, long = "clusters", required_unless_present = "load", value_parser = parse_count)]
    pub k: Option<Count>,
    /// The true classes, to report accuracy and NMI: a table's column, or a file with a line for
    /// each item, joined by name if it has names
    /// [default: a column headed label or class, or the pictures' folders]
    #[arg(long, value_name = "COLUMN|FILE")]
    pub labels: Option<String>,
    /// Print the summary as the result, and not a line for each item
    #[arg(long)]
    pub summary: bool,
    /// Seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,

    /// Where to write a contact sheet for each group [default: contact-sheets]
    #[arg(long, help_heading = PICTURES, value_name = "DIR")]
    pub sheets: Option<PathBuf>,
    /// Copy the pictures into this new folder, with a sub-folder for each group, ready to be renamed and
    /// trained on
    #[arg(long, help_heading = PICTURES, value_name = "DIR")]
    pub copy: Option<PathBuf>,
    /// Write a model that puts frames into the groups on a device
    #[arg(long, help_heading = PICTURES, value_name = "MODEL")]
    pub model: Option<PathBuf>,
    /// The budget of the model that --model writes
    #[arg(long, help_heading = PICTURES, requires = "model", value_parser = preset())]
    pub preset: Option<Preset>,
    /// The camera that the model is for, such as rgb565be:320x240
    #[arg(long, help_heading = PICTURES, value_name = "FORMAT:WxH", requires = "model", value_parser = parse_camera)]
    pub camera: Option<Camera>,
    #[command(flatten, next_help_heading = PICTURES)]
    pub files: FileFlags,

    #[command(flatten)]
    pub table: TableArguments,
    /// Divide each column by its standard deviation, as columns in different units need
    #[arg(long, alias = "standardize")]
    pub standardise: bool,
    /// Save the clustering, to assign other rows later
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Assign the rows to a saved clustering's groups
    #[arg(long, value_name = "FILE", conflicts_with_all = ["k", "save", "standardise", "Tuning"])]
    pub load: Option<PathBuf>,

    #[command(flatten)]
    pub tuning: Tuning,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Tables")]
pub struct TableArguments {
    /// The column that names the rows, by heading or by number from 1 [default: one headed id or
    /// the like, or the first of text]
    #[arg(long, value_name = "COLUMN")]
    pub id: Option<String>,
    /// Columns to leave out
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Columns to cluster on, though they look like names, dates or classes
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    pub measure: Vec<String>,
    /// The decimal mark, where the numbers leave it open: point for 1,234.5 and comma for 1.234,5
    #[arg(long, value_name = "MARK", value_parser = named(DECIMALS, |(name, _)| name).map(|(_, mark)| mark))]
    pub decimal: Option<Decimal>,
    /// The first row with numbers is the columns' headings, such as years or wavelengths
    #[arg(long)]
    pub numeric_headings: bool,
    /// The first row with numbers is data, though it looks like headings
    #[arg(long, conflicts_with = "numeric_headings")]
    pub no_headings: bool,
    /// What to do with rows that are named like a total or a mean
    #[arg(long, value_name = "ACTION", value_parser = treatment())]
    pub totals: Option<Treatment>,
    /// What to do with rows that start with # and hold numbers
    #[arg(long, value_name = "ACTION", value_parser = treatment())]
    pub comments: Option<Treatment>,
}

const DECIMALS: [(&str, Decimal); 2] = [("point", Decimal::Point), ("comma", Decimal::Comma)];
const TREATMENTS: [(&str, Treatment); 2] = [("keep", Treatment::Keep), ("skip", Treatment::Skip)];

fn treatment() -> impl TypedValueParser<Value = Treatment> {
    named(TREATMENTS, |(name, _)| name).map(|(_, treatment)| treatment)
}

impl TableArguments {
    pub fn options(&self, origin: Origin) -> TableOptions {
        let as_headings = self.numeric_headings.then_some(FirstRow::Headings);
        TableOptions {
            id: self.id.clone(),
            ignore: self.ignore.clone(),
            measures: self.measure.clone(),
            decimal: self.decimal,
            first_row: as_headings.or(self.no_headings.then_some(FirstRow::Data)),
            totals: self.totals,
            comments: self.comments,
            origin,
        }
    }
}

/// The number of groups that is asked for.
#[derive(Clone, Copy)]
pub enum Count {
    Auto,
    Given(usize),
}

fn parse_count(text: &str) -> Result<Count, String> {
    let given =
        text.parse().ok().filter(|count| (1..=MAX_CLUSTERS).contains(count)).map(Count::Given);
    given
        .or(text.eq_ignore_ascii_case("auto").then_some(Count::Auto))
        .ok_or(format!("expected a number from 1 to {MAX_CLUSTERS}, or auto"))
}

#[derive(clap::Args)]
#[command(next_help_heading = METHOD)]
pub struct Tuning {
    /// See docs/clustering.md [default: diffusion for pictures; for tables, by their size and
    /// shape]
    #[arg(long, value_name = "NAME", value_parser = named(Method::ALL, Method::name))]
    method: Option<Method>,
    /// The kernel, which measures how similar two items are [default: gaussian]
    #[arg(long, value_name = "NAME", value_parser = named(KERNELS, |(name, _)| name).map(|(_, kernel)| kernel))]
    kernel: Option<KernelChoice>,
    /// The polynomial kernel's degree [default: 3]
    #[arg(long, value_name = "N", requires = "kernel")]
    degree: Option<u8>,
    /// The kernel's width, in the data's units
    #[arg(long, value_name = "X")]
    sigma: Option<f64>,
    /// The number of landmark rows or random frequencies of an approximate method [default: 500]
    #[arg(short = 'm', long, value_name = "M")]
    samples: Option<usize>,
    /// The number of components of kernel-pca [default: K]
    #[arg(long, value_name = "N")]
    components: Option<usize>,
    /// A file with a weight for each row, for kernel-kmeans
    #[arg(long, value_name = "FILE")]
    pub weights: Option<PathBuf>,
    /// The most by which kernel-learning's groups differ in size [default: a fifth of their mean]
    #[arg(long, value_name = "N")]
    balance: Option<usize>,
    /// How many times k-means starts afresh; the best result is kept [default: up to 10]
    #[arg(long, value_name = "N")]
    starts: Option<usize>,
    /// Stop when a round improves the objective by less than this share; 0 runs until no row changes group [default: 1e-6]
    #[arg(long, value_name = "X")]
    tolerance: Option<f64>,
    /// Memory for the kernel matrix or the features; what does not fit is computed again as needed [default: 768M]
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    memory: Option<usize>,
}

const KERNELS: [(&str, KernelChoice); 5] = [
    ("gaussian", KernelChoice::Gaussian),
    ("linear", KernelChoice::Linear),
    ("polynomial", KernelChoice::Polynomial { degree: 3 }),
    ("chi-square", KernelChoice::ChiSquare),
    ("intersection", KernelChoice::Intersection),
];

impl Cluster {
    /// The clustering library's options, checked. Any weights are left empty, to be read later.
    pub fn options(&self) -> Result<Options, Failure> {
        let Tuning {
            method,
            kernel,
            degree,
            sigma,
            samples,
            components,
            balance,
            starts,
            tolerance,
            memory,
            ..
        } = self.tuning;
        let kernel = match (kernel, degree) {
            (Some(KernelChoice::Polynomial { .. }), Some(degree)) => {
                Some(KernelChoice::Polynomial { degree })
            }
            (_, Some(_)) => return Err(Failure::usage("--degree needs --kernel polynomial")),
            _ => kernel,
        };
        let options = Options {
            method,
            kernel,
            sigma,
            samples,
            components,
            balance,
            starts,
            tolerance,
            standardises: self.standardise,
            weights: self.tuning.weights.as_ref().map(|_| Vec::new()),
            memory: memory.unwrap_or(Options::default().memory),
            seed: self.seed,
        };
        options.check().map(|()| options).map_err(|error| Failure::usage(error.to_string()))
    }
}
