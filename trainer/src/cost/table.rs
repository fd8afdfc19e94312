//! The macro that turns the table in `constants.rs` into types.

/// Defines `Constant`, with a variant for each row, and `Constants`, which holds a value for each.
macro_rules! table {
    ($($(#[$doc:meta])* $name:ident: $quantity:ident per $unit:literal = $($value:literal),+;)*) => {
        /// The name of a measured constant of the cost model.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Constant {
            $($(#[$doc])* #[doc = concat!(stringify!($quantity), " per ", $unit, ".")] $name,)*
        }

        impl Constant {
            /// Every constant, in the order of the table.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The quantity that the constant adds to.
            pub const fn quantity(self) -> Quantity {
                match self {
                    $(Self::$name => Quantity::$quantity,)*
                }
            }

            /// What the constant is paid for, such as "sensor row".
            pub const fn unit(self) -> &'static str {
                match self {
                    $(Self::$name => $unit,)*
                }
            }

            /// The constant's values in the table: one for each measured core, or for bytes only
            /// the Cortex-M4's.
            pub const fn values(self) -> &'static [f64] {
                match self {
                    $(Self::$name => &[$($value),+],)*
                }
            }
        }

        /// A value for every constant.
        pub(super) struct Constants([f64; Constant::ALL.len()]);

        impl Constants {
            /// The values in the table for a core, with its instructions converted to cycles.
            pub fn of(core: super::Core) -> Self {
                let factor = core.cycles_per_instruction().unwrap_or(1.0);
                Self(std::array::from_fn(|index| match Constant::ALL[index].values() {
                    &[bytes] => bytes,
                    of_cores => factor * of_cores[core.column()],
                }))
            }

            /// One for `constant`, and zero for all others.
            pub fn only(constant: Constant) -> Self {
                Self(std::array::from_fn(|index| f64::from(index == constant as usize)))
            }
        }

        impl std::ops::Index<Constant> for Constants {
            type Output = f64;

            fn index(&self, constant: Constant) -> &f64 {
                &self.0[constant as usize]
            }
        }
    };
}
pub(super) use table;

/// What a constant of the cost model measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// Estimated cycles, or for some cores instructions.
    Cycles,
    /// Bytes of stack, with the static variables.
    StackBytes,
    /// Bytes of code and tables.
    FlashBytes,
}
