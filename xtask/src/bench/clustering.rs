//! Clustering: beside its peers in one run, on millions of rows, and on pictures.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use covarium::captures::Captures;
use covarium::table::Table;
use covarium_cluster::{
    Kernel, Method, Options, Points, Rows, accuracy, fit, kernel_objective,
    normalised_mutual_information,
};
use xshell::cmd;

use super::memory::with_peak;
use super::{Data, SEEDS, heading, percent};
use crate::checkout;

/// Where Debian's `dataset-fashion-mnist` puts it.
const FASHION_MNIST: &str = "/usr/share/datasets/fashion-mnist";
/// The landmarks of a Nyström map, or the frequencies of a Fourier one.
const MAP_SIZE: usize = 1000;
/// A kernel objective takes quadratic time, so it is computed on about this many rows.
const JUDGED_ROWS: usize = 20_000;

/// An array, the number of clusters, our method, and the peers as the script names them.
type Job = (&'static str, usize, Method, &'static [&'static str]);
const K_MEANS: &[&str] = &["lloyd", "elkan", "faiss"];
const JOBS: [Job; 11] = [
    ("fashion", 10, Method::KMeans, K_MEANS),
    ("fashion", 10, Method::Nystrom, &["nystroem"]),
    ("fashion", 10, Method::Fourier, &["rbf-sampler"]),
    ("fashion", 100, Method::KMeans, K_MEANS),
    ("fashion", 100, Method::Nystrom, &["nystroem"]),
    ("fashion", 100, Method::Fourier, &["rbf-sampler"]),
    ("pixels", 16, Method::KMeans, K_MEANS),
    ("pixels", 16, Method::Nystrom, &["nystroem"]),
    ("pixels", 16, Method::Fourier, &["rbf-sampler"]),
    ("fashion-5000", 10, Method::KernelKMeans, &["tslearn"]),
    ("fashion-5000", 10, Method::Spectral, &["spectral"]),
];

/// Runs `peer/clustering.py`, and gives what it prints.
fn script(arguments: &[&dyn AsRef<std::ffi::OsStr>]) -> Result<String> {
    let shell = checkout::shell("xtask/peer")?;
    let python = crate::setup::python_tools("peers.txt")?;
    let arguments = arguments.iter().map(|argument| argument.as_ref());
    Ok(cmd!(shell, "{python}/python -W ignore clustering.py {arguments...}").read()?)
}

fn open(array: &Path) -> Result<Box<dyn Rows>> {
    Ok(Table::open(array, &Default::default(), None)?.rows)
}

/// The objective of some labels. It is computed in the same way for ours and for a peer's,
/// whatever features each used.
fn objective(rows: &dyn Rows, labels: &[u32], method: Method, sigma: f64) -> Result<f64> {
    let step = if method == Method::KMeans { 1 } else { rows.count().div_ceil(JUDGED_ROWS) };
    let judged = Vec::from_iter((0..rows.count()).step_by(step));
    let members = |cluster: u32| {
        Points::gather(
            rows,
            &Vec::from_iter(judged.iter().copied().filter(|&row| labels[row] == cluster)),
        )
    };
    let clusters = (0..=labels.iter().copied().max().unwrap_or(0))
        .map(members)
        .filter(|members| members.count() > 0);
    let kernel = Kernel::Gaussian { sigma };
    let of_cluster = |mut members: Points| -> Result<f64> {
        if method == Method::KMeans {
            return Ok(members.recentre(&members.mean()).into_iter().map(f64::from).sum());
        }
        Ok(kernel_objective(&members, &vec![0; members.count()], kernel)?)
    };
    clusters.map(of_cluster).sum()
}

pub fn beside_peers(data: &Data) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let fashion = std::env::var_os("FASHION_MNIST").map_or(FASHION_MNIST.into(), PathBuf::from);
    script(&[
        &"prepare",
        &folder.path(),
        &fashion,
        &std::path::absolute(data.0.join("eurosat/train"))?,
    ])
    .context("install Debian's dataset-fashion-mnist, or name its folder in FASHION_MNIST")?;

    heading(&[
        "Data, k",
        "Method",
        "Seconds",
        "Times k-means",
        "Peer",
        "Its seconds",
        "Ratio",
        "Objective against it",
    ]);
    let mut k_means_seconds = f64::NAN;
    for (name, k, method, peers) in JOBS {
        let array = folder.path().join(format!("{name}.npy"));
        let labels_file = folder.path().join("labels");
        let is_approximate = matches!(method, Method::Nystrom | Method::Fourier);
        // The peers' arrays are in memory before their clocks start.
        let rows = Points::all_of(&*open(&array)?);
        // The mean seconds and the summed objective: first ours, and then those of each peer.
        let mut totals = vec![(0.0, 0.0); 1 + peers.len()];
        for seed in SEEDS {
            let options = Options {
                method: Some(method),
                samples: is_approximate.then_some(MAP_SIZE),
                tolerance: Some(0.0),
                ..Options::one_start(seed)
            };
            let start = Instant::now();
            let ours = fit(&rows, k, &options)?;
            let mut runs = vec![(start.elapsed().as_secs_f64(), ours.labels)];
            let sigma = ours.sigma.unwrap_or(1.0);
            for peer in peers {
                let seconds = script(&[
                    &"run",
                    peer,
                    &array,
                    &k.to_string(),
                    &seed.to_string(),
                    &sigma.to_string(),
                    &labels_file,
                ])?;
                let labels = std::fs::read(&labels_file)?
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&bytes| u32::from_le_bytes(bytes))
                    .collect();
                runs.push((seconds.parse()?, labels));
            }
            for ((mean_seconds, summed), (seconds, labels)) in totals.iter_mut().zip(runs) {
                *mean_seconds += seconds / SEEDS.len() as f64;
                *summed += objective(&rows, &labels, method, sigma)?;
            }
        }
        let (seconds, our_objective) = totals[0];
        if method == Method::KMeans {
            k_means_seconds = seconds;
        }
        let times_k_means = if is_approximate {
            format!("{:.1}", seconds / k_means_seconds)
        } else {
            String::new()
        };
        for (peer, (their_seconds, their_objective)) in peers.iter().zip(&totals[1..]) {
            let ratio = their_seconds / seconds;
            let excess = 100.0 * (our_objective / their_objective - 1.0);
            println!(
                "| {name}, {k} | {} | {seconds:.2} | {times_k_means} | {peer} | {their_seconds:.2} | {ratio:.1} | {excess:+.2}% |",
                method.name()
            );
        }
    }
    Ok(())
}

pub fn millions() -> Result<()> {
    let folder = tempfile::tempdir()?;
    script(&[&"blobs", &folder.path()])?;
    heading(&["Rows", "Method", "Threads", "Seconds", "Rounds", "Heap, MB"]);
    let jobs = [
        (1, Method::Nystrom, 2),
        (2, Method::Nystrom, 2),
        (5, Method::Nystrom, 2),
        (10, Method::Nystrom, 2),
        (10, Method::Nystrom, 1),
        (10, Method::Fourier, 2),
        (10, Method::KMeans, 2),
    ];
    for (millions, method, threads) in jobs {
        let options = Options {
            method: Some(method),
            samples: (method != Method::KMeans).then_some(256),
            ..Options::one_start(0)
        };
        let table = open(&folder.path().join(format!("blobs-{millions}.npy")))?;
        let rows = &*table;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let start = Instant::now();
        let (found, peak) =
            with_peak(std::process::id(), || pool.install(|| fit(rows, 100, &options)));
        let heap = peak.map(|bytes| (bytes >> 20).to_string()).unwrap_or_default();
        println!(
            "| {millions} M | {} | {threads} | {:.1} | {} | {heap} |",
            method.name(),
            start.elapsed().as_secs_f64(),
            found?.rounds
        );
    }
    Ok(())
}

pub fn captures(data: &Data) -> Result<()> {
    heading(&["Set", "Pictures", "Accuracy", "NMI", "Seconds"]);
    for set in ["neu", "eurosat", "cifar10", "kth-tips", "virus"] {
        let folder = data.folder(set, &["train", "test"])?;
        let start = Instant::now();
        let (paths, classes): (Vec<_>, Vec<_>) = folder
            .pictures
            .iter()
            .map(|picture| (picture.source.path().to_owned(), picture.class as u32))
            .unzip();
        let sort = |seed| -> Result<_> {
            let captures = Captures::open(
                &paths,
                covarium::Decoding::default(),
                &covarium::Options { seed, ..Default::default() },
                2,
                &covarium::Quiet,
            )?;
            let options = Options { method: Some(Method::Diffusion), seed, ..Options::default() };
            Ok(captures.groups(&fit(&captures.points, folder.labels.len(), &options)?.labels))
        };
        let groups = SEEDS.into_iter().map(sort).collect::<Result<Vec<_>>>()?;
        let mean = |score: fn(&[u32], &[u32]) -> f64| {
            percent(groups.iter().map(|groups| score(groups, &classes)))
        };
        let seconds = start.elapsed().as_secs_f64() / SEEDS.len() as f64;
        println!(
            "| {set} | {} | {:.1} | {:.2} | {seconds:.1} |",
            paths.len(),
            mean(accuracy),
            mean(normalised_mutual_information) / 100.0
        );
    }
    Ok(())
}
