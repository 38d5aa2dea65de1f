//! The troupe.v1 contracts and their conversions.
