//! Covarium beside a numpy, scikit-learn and pyRiemann script, on Virus at D = 24, in one run.

use std::time::Instant;

use anyhow::Result;
use covarium::{Embedding, Options, Scale};
use covarium_core::Model;
use covarium_core::classifier::{ClassifierKind, Gallery};
use covarium_core::features::FeatureSet;
use covarium_core::spd::Matrix;
use serde::Deserialize;
use xshell::cmd;

use super::device::{gallery, matrices};
use super::{Data, heading};
use crate::checkout;

const SET: &str = "virus";
const DIM: usize = 24;
const BANDWIDTH: f32 = 1.2;
const REGULARISER: f32 = 3e-3;
const REPEATS: usize = 5;
/// pyRiemann is slow enough that a few queries time it well.
const PEER_QUERIES: usize = 50;

/// What `peer/baseline.py` prints. Times are seconds.
#[derive(Deserialize)]
struct Peer {
    cdl: Training,
    airm: Training,
    query: f64,
    neighbours: Vec<usize>,
}

#[derive(Deserialize)]
struct Training {
    fit: f64,
    validated: f64,
    accuracy: f64,
}

/// Runs `work` several times. Returns the seconds of the fastest run, and the last result.
fn time<T>(mut work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let mut once = || {
        let start = Instant::now();
        work().map(|result| (start.elapsed().as_secs_f64(), result))
    };
    (1..REPEATS).try_fold(once()?, |(fastest, _), _| {
        once().map(|(seconds, result)| (seconds.min(fastest), result))
    })
}

pub fn run(data: &Data) -> Result<()> {
    let options = |classifier| Options {
        classifier: Some(classifier),
        fixed_lighting: true,
        augmented_images: Some(0),
        features: Some(FeatureSet::Invariant),
        embedding: (classifier == ClassifierKind::Cdl).then_some(Embedding::Log),
        scale: Some(Scale::Standard),
        dim: Some(DIM),
        bandwidth: Some(BANDWIDTH),
        regulariser: Some(REGULARISER),
        ..Options::default()
    };
    let (cdl_seconds, cdl) = time(|| data.train(SET, "train", &options(ClassifierKind::Cdl)))?;
    let (airm_seconds, airm) =
        time(|| data.train(SET, "train", &options(ClassifierKind::AirmNearest)))?;

    let model = Model::load(&airm.bytes)?;
    let gallery = gallery(&model)?;
    let order = model.header().descriptor.order();
    let entries = matrices(data, SET, "train", &model)?;
    let queries = matrices(data, SET, "test", &model)?;
    let mut buffer = vec![0; Gallery::words(order, gallery.entries())];
    let (seconds, neighbours) = time(|| {
        Ok(queries
            .iter()
            .map(|query| gallery.query(&mut Matrix::new(&mut query.clone()), &mut buffer).nearest())
            .collect::<Vec<_>>())
    })?;
    let query_seconds = seconds / queries.len() as f64;

    let shell = checkout::shell("xtask/peer")?;
    let files = tempfile::tempdir()?;
    for (name, matrices) in [("gallery", &entries[..]), ("queries", &queries[..PEER_QUERIES])] {
        shell.write_file(
            files.path().join(name),
            matrices.concat().iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>(),
        )?;
    }
    let python = crate::setup::python_tools("peers.txt")?.join("python");
    let pictures = std::path::absolute(data.0.join(SET).join("train"))?;
    let files = files.path();
    let settings = [DIM.to_string(), BANDWIDTH.to_string(), REGULARISER.to_string()];
    // If these are set, numpy may use slower code that is meant for an older processor.
    let script = cmd!(shell, "{python} baseline.py {pictures} {files} {settings...}")
        .env_remove("OPENBLAS_CORETYPE")
        .env_remove("OPENBLAS_L2_SIZE");
    let peer: Peer = serde_json::from_str(&script.read()?)?;

    heading(&["Job", "Covarium", "Python", "Ratio"]);
    let jobs = [("CDL", cdl_seconds, &cdl, &peer.cdl), ("AIRM", airm_seconds, &airm, &peer.airm)];
    for (name, ours, trained, theirs) in jobs {
        let accuracy = 100.0 * trained.estimate.accuracy().unwrap_or(f64::NAN);
        let peer_accuracy = 100.0 * theirs.accuracy;
        println!(
            "| Files to a cross-validated {name} model | {ours:.3} s ({accuracy:.1}%) | {:.2} s ({peer_accuracy:.1}%) | {:.0} |",
            theirs.validated,
            theirs.validated / ours
        );
        println!(
            "| The same, but Python skips cross-validation | | {:.2} s | {:.1} |",
            theirs.fit,
            theirs.fit / ours
        );
    }
    println!(
        "| An AIRM query, one thread | {:.0} µs | {:.1} ms | {:.0} |",
        1e6 * query_seconds,
        1e3 * peer.query,
        peer.query / query_seconds
    );
    let agreed = peer
        .neighbours
        .iter()
        .zip(neighbours)
        .filter(|(theirs, ours)| ours.is_some_and(|ours| ours.entry == **theirs))
        .count();
    println!("\nThe same neighbour as pyRiemann for {agreed} of {PEER_QUERIES} queries.");
    Ok(())
}
