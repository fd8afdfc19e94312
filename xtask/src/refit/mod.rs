//! Fits the constants of the trainer's cost model to the firmware, as it runs under QEMU.

mod cases;
mod fit;
mod measure;
mod table;

use anyhow::{Result, ensure};
use covarium::cost::{Constant, Quantity};

use self::fit::{Equation, fit, greatest_shortfall};
use self::measure::Reading;
use crate::cores::Core;
use crate::setup;

/// Doubling a cycle constant is penalised as much as an error of this share in one reading.
const CYCLES_RIDGE: f64 = 0.05;
/// The same for bytes. It is small because each part's bytes are measured almost directly.
const BYTES_RIDGE: f64 = 1e-4;
/// Constants of bytes are rounded to a multiple of this.
const BYTES_STEP: f64 = 50.0;
/// Bytes above the greatest need, for combinations of parts that were not measured.
const SPARE_STACK_BYTES: f64 = 100.0;
const SPARE_FLASH_BYTES: f64 = 300.0;

/// Measures, fits, and prints the old and the new constants with their errors. If `write` is set,
/// the new constants replace the old ones in the trainer's source.
pub fn run(write: bool) -> Result<()> {
    setup::ensure(&[Core::M4])?;
    let readings = measure::all_cases()?;
    let mut values = Vec::new();
    for quantity in [Quantity::Cycles, Quantity::StackBytes, Quantity::FlashBytes] {
        let problem = Problem::new(quantity, &readings)?;
        let new = problem.solve();
        problem.print(&new);
        values.extend(problem.constants.into_iter().zip(new));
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

/// The constants and the readings of one quantity.
struct Problem<'a> {
    quantity: Quantity,
    constants: Vec<Constant>,
    old: Vec<f64>,
    readings: Vec<&'a Reading>,
    /// One for each reading.
    equations: Vec<Equation>,
}

impl<'a> Problem<'a> {
    fn new(quantity: Quantity, readings: &'a [Reading]) -> Result<Self> {
        let constants =
            Vec::from_iter(Constant::ALL.iter().copied().filter(|it| it.quantity() == quantity));
        let readings = Vec::from_iter(readings.iter().filter(|it| it.quantity == quantity));
        let equation = |reading: &&Reading| {
            let counts = constants.iter().map(|&constant| reading.count(constant));
            Ok(Equation { counts: counts.collect::<Result<_>>()?, measured: reading.value })
        };
        let equations: Vec<_> = readings.iter().map(equation).collect::<Result<_>>()?;
        for (index, constant) in constants.iter().enumerate() {
            ensure!(
                equations.iter().any(|equation| equation.counts[index] > 0.0),
                "no case includes {constant:?}: add one to xtask/src/refit/cases.rs"
            );
        }
        let old = constants.iter().map(|constant| constant.value()).collect();
        Ok(Self { quantity, constants, old, readings, equations })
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
            Quantity::StackBytes => self.upper_bound(Constant::BaseStack, SPARE_STACK_BYTES),
            Quantity::FlashBytes => self.upper_bound(Constant::BaseFlash, SPARE_FLASH_BYTES),
        }
    }

    /// Fits constants of bytes, and then moves `base`, which every build pays once, so that every
    /// estimate is at least `spare` bytes above its reading.
    fn upper_bound(&self, base: Constant, spare: f64) -> Vec<f64> {
        let fitted = fit(&self.equations, &self.old, BYTES_RIDGE);
        let mut bytes =
            Vec::from_iter(fitted.iter().map(|it| (it / BYTES_STEP).round() * BYTES_STEP));
        let needed = greatest_shortfall(&self.equations, &bytes) + spare;
        for (_, value) in self.constants.iter().zip(&mut bytes).filter(|(it, _)| **it == base) {
            *value += (needed / BYTES_STEP).ceil() * BYTES_STEP;
        }
        bytes
    }

    fn print(&self, new: &[f64]) {
        println!("\n{:?}, from {} readings", self.quantity, self.readings.len());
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
