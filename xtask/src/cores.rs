//! The processors that run under QEMU.

use covarium_core::{Camera, Model, workspace_size};

/// A processor, and the board on which QEMU has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[allow(missing_docs, reason = "the names are the processors'")]
pub enum Core {
    M0,
    M4,
    M7,
    M33,
    M55,
    Rv32,
}

/// How to build for a core and run it.
#[derive(Clone, Copy, Debug)]
pub struct Board {
    /// QEMU's name for the board, which is also the name of the firmware's memory map.
    pub machine: &'static str,
    /// The Rust target.
    pub target: &'static str,
    /// The value of `-C target-cpu`.
    pub cpu: &'static str,
    /// The program that emulates the board.
    pub qemu: &'static str,
    /// The period of the firmware's clock, as QEMU runs one instruction a nanosecond.
    pub instructions_per_tick: f64,
}

impl From<covarium::cost::Core> for Core {
    fn from(core: covarium::cost::Core) -> Self {
        Self::ALL[core as usize]
    }
}

impl Core {
    /// Every core.
    pub const ALL: [Self; 6] = [Self::M0, Self::M4, Self::M7, Self::M33, Self::M55, Self::Rv32];

    /// Whether the measuring firmware can run a model on this core's board. Only the M0's is small.
    pub fn has_room_for(self, model: &Model, camera: &Camera) -> bool {
        let fits = workspace_size(model.header(), camera).is_ok_and(|bytes| bytes <= 11 * 1024);
        self != Self::M0 || (fits && camera.row_bytes() <= 320)
    }

    /// The board on which QEMU emulates this core.
    pub const fn board(self) -> Board {
        let (machine, target, cpu, instructions_per_tick) = match self {
            Self::M0 => ("microbit", "thumbv6m-none-eabi", "cortex-m0plus", 62.5),
            Self::M4 => ("mps2-an386", "thumbv7em-none-eabihf", "cortex-m4", 40.0),
            Self::M7 => ("mps2-an500", "thumbv7em-none-eabihf", "cortex-m7", 40.0),
            Self::M33 => ("mps2-an505", "thumbv8m.main-none-eabihf", "cortex-m33", 50.0),
            Self::M55 => ("mps3-an547", "thumbv8m.main-none-eabihf", "cortex-m55", 31.25),
            Self::Rv32 => ("virt", "riscv32imac-unknown-none-elf", "generic-rv32", 1.0),
        };
        let qemu =
            if matches!(self, Self::Rv32) { "qemu-system-riscv32" } else { "qemu-system-arm" };
        Board { machine, target, cpu, qemu, instructions_per_tick }
    }
}
