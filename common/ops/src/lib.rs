//! What every Troupe process needs in order to be operated. It knows nothing of worlds or minds.

mod address;
pub mod net;
pub mod settings;
pub mod shutdown;
pub mod telemetry;
