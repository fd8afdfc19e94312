//! The processors that costs are estimated for.

/// A processor core.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Core {
    /// Cortex-M0 or M0+, as in the RP2040.
    M0,
    /// Cortex-M4 with an FPU.
    #[default]
    M4,
    /// Cortex-M7 with an FPU.
    M7,
    /// Cortex-M33 with an FPU and the DSP extension.
    M33,
    /// Cortex-M55 with Helium.
    M55,
    /// RV32IMC, as in the ESP32-C3.
    Rv32,
}

impl Core {
    /// Every core.
    pub const ALL: [Self; 6] = [Self::M0, Self::M4, Self::M7, Self::M33, Self::M55, Self::Rv32];

    /// The cores that have a column in the table of constants, in its order. The M4's column counts
    /// cycles, and the others instructions.
    pub const MEASURED: [Self; 4] = [Self::M4, Self::M0, Self::M55, Self::Rv32];

    /// The name by which a user asks for it.
    pub const fn name(self) -> &'static str {
        ["m0", "m4", "m7", "m33", "m55", "rv32"][self as usize]
    }

    /// The name of its architecture or design.
    pub const fn title(self) -> &'static str {
        ["Cortex-M0+", "Cortex-M4F", "Cortex-M7", "Cortex-M33", "Cortex-M55", "RV32IMC core"]
            [self as usize]
    }

    /// The core's column of constants. An M7 or an M33 runs the M4's instructions, in no more cycles.
    pub fn column(self) -> usize {
        Self::MEASURED.iter().position(|&measured| measured == self).unwrap_or(0)
    }

    /// The cycles that an instruction is assumed to take, if the core's column counts instructions.
    pub const fn cycles_per_instruction(self) -> Option<f64> {
        match self {
            Self::M4 | Self::M7 | Self::M33 => None,
            // Over a third of the instructions are loads, stores or taken branches, which take two.
            Self::M0 | Self::Rv32 => Some(1.4),
            // A vector instruction takes two cycles, and a gather more.
            Self::M55 => Some(2.0),
        }
    }
}
