//! Amounts of cycles, RAM and flash.

use std::fmt;

/// The most that a model may take of each resource, or what it takes. `None` is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    /// Estimated Cortex-M4 cycles a frame.
    pub cycles: Option<usize>,
    /// Bytes of workspace and stack.
    pub ram: Option<usize>,
    /// Bytes of model and library.
    pub flash: Option<usize>,
}

impl Resources {
    /// Whether no amount is given.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether every amount is given.
    pub(crate) fn is_complete(&self) -> bool {
        self.cycles.and(self.ram).and(self.flash).is_some()
    }

    /// Combines two amounts of each resource.
    pub(crate) fn combine(
        self,
        other: Self,
        pick: fn(Option<usize>, Option<usize>) -> Option<usize>,
    ) -> Self {
        Self {
            cycles: pick(self.cycles, other.cycles),
            ram: pick(self.ram, other.ram),
            flash: pick(self.flash, other.flash),
        }
    }

    /// The limits that `needed` exceeds.
    pub(crate) fn exceeded_by(self, needed: Self) -> Self {
        self.combine(needed, |limit, needed| limit.filter(|_| needed > limit))
    }
}

impl fmt::Display for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all =
            [(self.cycles, "cycles"), (self.ram, "bytes of RAM"), (self.flash, "bytes of flash")];
        let given = all.iter().filter_map(|(amount, unit)| Some(format!("{} {unit}", (*amount)?)));
        f.write_str(&given.collect::<Vec<_>>().join(" and "))
    }
}
