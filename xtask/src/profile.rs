//! Estimated Cortex-M4 cycles, from QEMU's log of the blocks that it translates and runs.
//!
//! Timings are those of Arm's reference manual for memory without wait states. A board is slower.

use std::collections::HashMap;
use std::io::BufRead;

use anyhow::{Context, Result};
use serde::Serialize;

/// The firmware calls the function of this name at the start and at the end of each frame.
const MARKER: &str = "ticks";
/// Cycles to refill the pipeline after a jump.
const REFILL: u64 = 2;

/// Estimated cycles a frame.
#[derive(Clone, Debug, Serialize)]
pub struct Profile {
    /// The cycles of the slowest frame.
    pub cycles: u64,
    /// The mean over the frames.
    pub mean_cycles: u64,
    /// That mean for each function, slowest first.
    pub functions: Vec<(String, u64)>,
}

/// Instructions that run one after another.
#[derive(Default)]
struct Block {
    cycles: u64,
    /// The address after the last instruction.
    end: u32,
    /// The index of the function that holds the block.
    function: usize,
    /// The register that the last instruction loaded, if that was a single load. A load that follows
    /// one is pipelined, unless its address needs that register.
    loaded: Option<String>,
}

impl Block {
    /// Appends the instruction of a line such as `0x00000400:  f8d0 2008  ldr.w    r2, [r0, #8]`.
    fn add(&mut self, line: &str) -> Option<()> {
        let (address, rest) = line.strip_prefix("0x")?.split_once(":  ")?;
        let (encoding, text) = rest.split_once("  ")?;
        let (name, operands) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
        let is_one_of = |names: &[&str]| names.iter().any(|start| name.starts_with(start));
        let words = |register: &str| if register.trim_start().starts_with('d') { 2 } else { 1 };

        let (target, address_parts) = operands.trim().split_once(',').unwrap_or_default();
        let is_pipelined = self.loaded.as_ref().is_some_and(|loaded| {
            address_parts.split(|it: char| !it.is_alphanumeric()).all(|part| part != loaded)
        });

        self.cycles += if is_one_of(&["vdiv", "vsqrt"]) {
            14
        } else if is_one_of(&["sdiv", "udiv"]) {
            7
        } else if is_one_of(&["ldrd", "strd", "vml", "vnml", "vfm", "vfnm"])
            || (is_one_of(&["vldr", "vstr"]) && words(operands) == 2)
        {
            3
        } else if is_one_of(&["ldm", "stm", "push", "pop", "vldm", "vstm", "vpush", "vpop"]) {
            1 + operands.split_once('{')?.1.split(',').map(words).sum::<u64>()
        } else if is_one_of(&["ldr", "vldr"]) && !is_pipelined {
            2
        } else {
            1
        };
        let is_single_load = is_one_of(&["ldr", "vldr"]) && !is_one_of(&["ldrd"]);
        self.loaded = is_single_load.then(|| target.to_owned());
        self.end =
            u32::from_str_radix(address, 16).ok()? + if encoding.contains(' ') { 4 } else { 2 };
        Some(())
    }
}

impl Profile {
    pub(crate) fn from_trace(trace: impl BufRead) -> Result<Self> {
        let mut blocks = HashMap::<u64, Block>::new();
        // QEMU lists a block's instructions just before it first runs the block.
        let mut translated = None::<Block>;
        let mut functions = Vec::<(String, u64)>::new();
        // The cycles spent in each function, for each finished frame and for the current one.
        let mut frames = Vec::new();
        let mut frame = None::<Vec<u64>>;
        let mut previous_end = 0;
        let mut was_marker = false;

        for line in trace.lines() {
            let line = line?;
            if line.starts_with("0x") {
                translated
                    .get_or_insert_default()
                    .add(&line)
                    .with_context(|| format!("cannot read QEMU's line {line:?}"))?;
            }
            let Some((key, address, symbol)) = executed(&line) else { continue };
            if let Some(block) = translated.take() {
                let name = format!("{:#}", rustc_demangle::demangle(symbol));
                let function = functions
                    .iter()
                    .position(|(known, _)| *known == name)
                    .unwrap_or(functions.len());
                functions.extend((function == functions.len()).then_some((name, 0)));
                blocks.insert(key, Block { function, ..block });
            }
            let block = blocks
                .get(&key)
                .context("QEMU ran a block that it had not logged; it needs a disassembler")?;
            let is_marker = functions[block.function].0.ends_with(MARKER);
            if is_marker && !was_marker {
                match frame.take() {
                    Some(finished) => frames.push(finished),
                    None => frame = Some(Vec::new()),
                }
            }
            if let Some(spent) = &mut frame {
                spent.resize(spent.len().max(functions.len()), 0);
                spent[block.function] +=
                    block.cycles + if address == previous_end { 0 } else { REFILL };
            }
            previous_end = block.end;
            was_marker = is_marker;
        }

        let totals = || frames.iter().map(|spent| spent.iter().sum::<u64>());
        let cycles = totals().max().context("the trace holds no frame")?;
        for (function, (_, mean)) in functions.iter_mut().enumerate() {
            *mean = frames.iter().filter_map(|spent| spent.get(function)).sum::<u64>()
                / frames.len() as u64;
        }
        functions.retain(|(_, mean)| *mean > 0);
        functions.sort_by_key(|(_, mean)| std::cmp::Reverse(*mean));
        Ok(Self { cycles, mean_cycles: totals().sum::<u64>() / frames.len() as u64, functions })
    }
}

/// The block's key, its address and its function, from `Trace 0: 0x7f.. [flags/address/..] symbol`.
fn executed(line: &str) -> Option<(u64, u32, &str)> {
    let mut fields = line.strip_prefix("Trace ")?.split(' ').skip(1);
    let key = u64::from_str_radix(fields.next()?.trim_start_matches("0x"), 16).ok()?;
    let address = u32::from_str_radix(fields.next()?.split('/').nth(1)?, 16).ok()?;
    Some((key, address, fields.next().unwrap_or("")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_load_is_pipelined_only_after_a_single_load_that_its_address_does_not_need() {
        for (before, cycles) in [
            ("ldr      r3, [r0]", 1),
            ("ldr      r1, [r0]", 2),
            ("ldr      r10, [r0]", 1),
            ("str      r3, [r0]", 2),
            ("ldrd     r3, r4, [r0]", 2),
        ] {
            let mut block = Block::default();
            block.add(&format!("0x00000200:  6802       {before}")).unwrap();
            let earlier = block.cycles;
            block.add("0x00000202:  6802       ldr      r2, [r1, #4]").unwrap();
            assert_eq!(block.cycles - earlier, cycles, "{before}");
        }
    }

    #[test]
    fn a_loop_costs_what_the_manual_says() {
        let marker = "Trace 0: 0x10 [0/00000100/0/0] clock::ticks\n";
        let iteration = "Trace 0: 0x20 [0/00000200/0/0] work\n";
        let trace = format!(
            "0x00000100:  4770       bx       lr\n{marker}\
             0x00000200:  6802       ldr      r2, [r0]\n\
             0x00000202:  f8d0 3004  ldr.w    r3, [r0, #4]\n\
             0x00000206:  ee80 0a20  vdiv.f32 s0, s0, s1\n\
             0x0000020a:  c10c       stm      r1!, {{r2, r3}}\n\
             0x0000020c:  d1f8       bne      #0x200\n{iteration}{iteration}{marker}"
        );
        let profile = Profile::from_trace(trace.as_bytes()).unwrap();
        assert_eq!(profile.functions[0], ("work".to_owned(), 2 * (2 + 1 + 14 + 3 + 1 + REFILL)));
    }
}
