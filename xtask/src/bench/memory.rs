//! Watching a process's memory, on Linux.

use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// Runs `work`. Returns its result, and the peak bytes of a process's memory meanwhile, without
/// mapped files.
pub fn with_peak<T>(process: u32, work: impl FnOnce() -> T) -> (T, Option<usize>) {
    let anonymous_bytes = || {
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        let (_, rest) = status.split_once("RssAnon:")?;
        let kilobytes: usize = rest.split_whitespace().next()?.parse().ok()?;
        Some(kilobytes << 10)
    };
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let readings = std::iter::from_fn(|| {
            std::thread::sleep(Duration::from_millis(5));
            (!is_done.load(Relaxed)).then(anonymous_bytes)?
        });
        let watcher = scope.spawn(|| readings.max());
        let result = work();
        is_done.store(true, Relaxed);
        (result, watcher.join().ok().flatten())
    })
}

/// Runs a command and discards what it prints. Returns its seconds and its peak bytes of memory.
pub fn measure(command: impl Into<Command>) -> Result<(f64, usize)> {
    let mut command = command.into();
    let start = Instant::now();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let ((status, time), peak) = with_peak(child.id(), || (child.wait(), start.elapsed()));
    ensure!(status?.success(), "{command:?} failed");
    Ok((time.as_secs_f64(), peak.unwrap_or(0)))
}
