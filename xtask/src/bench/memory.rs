//! Watching a process's memory, on Linux.

use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// What `work` gives, and the most bytes meanwhile that a process held apart from mapped files.
pub fn with_peak<T>(process: u32, work: impl FnOnce() -> T) -> (T, Option<usize>) {
    let anonymous = || {
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        status
            .split_once("RssAnon:")?
            .1
            .split_whitespace()
            .next()?
            .parse::<usize>()
            .ok()
            .map(|kilobytes| kilobytes << 10)
    };
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let readings = std::iter::from_fn(|| {
            std::thread::sleep(Duration::from_millis(5));
            (!is_done.load(Relaxed)).then(anonymous)?
        });
        let watcher = scope.spawn(|| readings.max());
        let result = work();
        is_done.store(true, Relaxed);
        (result, watcher.join().ok().flatten())
    })
}

/// A command's seconds, and its most bytes. What it prints is dropped.
pub fn measure(command: impl Into<Command>) -> Result<(f64, usize)> {
    let (mut command, start) = (command.into(), Instant::now());
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let ((status, time), peak) = with_peak(child.id(), || (child.wait(), start.elapsed()));
    ensure!(status?.success(), "{command:?} failed");
    Ok((time.as_secs_f64(), peak.unwrap_or(0)))
}
