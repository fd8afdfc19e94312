//! Fits the constants of the trainer's cost model to the firmware, as it runs under QEMU.

mod cases;
mod fit;
mod measure;
mod table;

use anyhow::{Result, ensure};
use covarium::cost::{self, Constant, Quantity};

use self::fit::{Equation, fit, upper_bound};
use self::measure::Reading;
use crate::cores::Core;
use crate::setup;

/// Doubling a cycle constant is penalised as much as an error of this share in one reading.
const CYCLES_RIDGE: f64 = 0.05;
/// The same for bytes. It is small because each part's bytes are measured almost directly.
const BYTES_RIDGE: f64 = 1e-4;
/// The work that costs more in a build of the whole library. Each gets a second constant, which only
/// such builds pay and which is then dropped, as estimates are for a build of the needed parts.
const WHOLE_LIBRARY_OVERHEADS: [Constant; 4] =
    [Constant::SensorRow, Constant::HistoryRow, Constant::BoxFilterRun, Constant::Block];
/// Constants of bytes are rounded to a multiple of this.
const BYTES_STEP: f64 = 20.0;
/// Bytes above each need, for what a release of the compiler may add.
const SPARE_STACK_BYTES: f64 = 20.0;
const SPARE_FLASH_BYTES: f64 = 60.0;

/// Measures, fits, and prints the old and the new constants with their errors. If `write` is set,
/// the new constants replace the old ones in the trainer's source.
pub fn run(write: bool) -> Result<()> {
    setup::ensure(&Core::ALL)?;
    let readings = measure::all_cases()?;
    let mut values = Vec::from_iter(Constant::ALL.iter().map(|&it| (it, it.values().to_vec())));
    let of_cycles = cost::Core::MEASURED.map(|core| (Quantity::Cycles, core));
    let of_bytes = [Quantity::StackBytes, Quantity::FlashBytes].map(|it| (it, cost::Core::M4));
    for (quantity, core) in of_cycles.into_iter().chain(of_bytes) {
        let problem = Problem::new(quantity, core, &readings)?;
        let new = problem.solve();
        problem.print(&new);
        for (constant, value) in problem.constants.into_iter().zip(new) {
            values[constant as usize].1[core.column()] = value;
        }
    }
    if write {
        table::write(&values)?;
        println!("\nThe new constants are in {}. Run the tests before committing.", table::PATH);
    } else {
        println!(
            "\nNothing was changed. Give --write to put the new constants in {}.",
            table::PATH
        );
    }
    Ok(())
}

/// The constants and the readings of one quantity on one core.
struct Problem<'a> {
    quantity: Quantity,
    core: cost::Core,
    constants: Vec<Constant>,
    /// The constants' values, and then those of any overheads.
    old: Vec<f64>,
    readings: Vec<&'a Reading>,
    /// One for each reading.
    equations: Vec<Equation>,
}

impl<'a> Problem<'a> {
    fn new(quantity: Quantity, core: cost::Core, readings: &'a [Reading]) -> Result<Self> {
        let constants =
            Vec::from_iter(Constant::ALL.iter().copied().filter(|it| it.quantity() == quantity));
        let readings =
            Vec::from_iter(readings.iter().filter(|it| (it.quantity, it.core) == (quantity, core)));
        let has_both_builds = quantity == Quantity::Cycles && core == cost::Core::M4;
        let overheads = if has_both_builds { &WHOLE_LIBRARY_OVERHEADS[..] } else { &[] };
        let equation = |reading: &&Reading| {
            let counts = constants.iter().map(|&constant| reading.count(constant));
            let share = f64::from(reading.is_whole_library);
            let overheads = overheads.iter().map(|&constant| Ok(share * reading.count(constant)?));
            let counts = counts.chain(overheads).collect::<Result<_>>()?;
            Ok(Equation { counts, measured: reading.value })
        };
        let equations: Vec<_> = readings.iter().map(equation).collect::<Result<_>>()?;
        for (index, constant) in constants.iter().enumerate() {
            // The M0's board has too little RAM for some cases.
            ensure!(
                core == cost::Core::M0
                    || equations.iter().any(|equation| equation.counts[index] > 0.0),
                "no case includes {constant:?}: add one to xtask/src/refit/cases.rs"
            );
        }
        let old_value = |constant: &Constant| constant.values()[core.column()];
        let guesses = overheads.iter().map(|constant| old_value(constant) / 4.0);
        let old = constants.iter().map(old_value).chain(guesses).collect();
        Ok(Self { quantity, core, constants, old, readings, equations })
    }

    /// The new constants, rounded as the table has them.
    fn solve(&self) -> Vec<f64> {
        match self.quantity {
            Quantity::Cycles => {
                let fitted = fit(&self.equations, &self.old, CYCLES_RIDGE);
                let rounded =
                    |it: f64| if it < 100.0 { (10.0 * it).round() / 10.0 } else { it.round() };
                fitted.into_iter().map(rounded).collect()
            }
            Quantity::StackBytes => self.upper_bound(SPARE_STACK_BYTES),
            Quantity::FlashBytes => self.upper_bound(SPARE_FLASH_BYTES),
        }
    }

    /// Constants of bytes, by which every estimate is at least `spare` above its reading.
    fn upper_bound(&self, spare: f64) -> Vec<f64> {
        let fitted = fit(&self.equations, &self.old, BYTES_RIDGE);
        upper_bound(&self.equations, &fitted, spare, BYTES_STEP)
    }

    fn print(&self, new: &[f64]) {
        println!("\n{:?} on {:?}, from {} readings", self.quantity, self.core, self.readings.len());
        println!("  {:22}{:>9}{:>9}", "Constant", "Old", "New");
        for ((constant, old), new) in self.constants.iter().zip(&self.old).zip(new) {
            println!("  {:22}{old:>9}{new:>9}  per {}", format!("{constant:?}"), constant.unit());
        }
        self.print_errors("old", &self.old);
        self.print_errors("new", new);
    }

    /// Prints how far the estimates are above the readings: in per cent for cycles, or in bytes.
    fn print_errors(&self, name: &str, constants: &[f64]) {
        let is_relative = self.quantity == Quantity::Cycles;
        let unit = if is_relative { "%" } else { " bytes" };
        let error = |it: &Equation| {
            it.excess(constants) * if is_relative { 100.0 / it.measured } else { 1.0 }
        };
        let mut errors = Vec::from_iter(self.equations.iter().map(error).zip(&self.readings));
        errors.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let squares: f64 = errors.iter().map(|(error, _)| error * error).sum();
        let root_mean_square = (squares / errors.len() as f64).sqrt();
        println!("  Error of the {name} constants: {root_mean_square:.1}{unit} root mean square");
        for (end, extreme) in [("lowest", errors.first()), ("highest", errors.last())] {
            if let Some((error, reading)) = extreme {
                println!("    {end} {error:+.1}{unit}: {reading}");
            }
        }
    }
}
