//! Turns whatever goes wrong in Rust, or in a callback that Rust has made, into an exception.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::prelude::*;
use troupe_ops::access::without_secrets;
use troupe_sim::run::RunError;

mod exceptions {
    pyo3::import_exception!(troupe.errors, InputError);
    pyo3::import_exception!(troupe.errors, RunError);
}

thread_local! {
    /// The first exception that a callback has raised on this thread, until the call into Rust returns.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Does `work` without the GIL. A callback's exception comes before any error that followed from it.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T, RunError> + Send) -> PyResult<T> {
    // A callback may use another run, which must not be given this one's exception.
    let outer = RAISED.take();
    let result = py.detach(|| catch_unwind(AssertUnwindSafe(work)));
    if let Some(raised) = RAISED.replace(outer) {
        return Err(raised);
    }
    let result = result.map_err(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        exceptions::RunError::new_err(format!("Troupe has a bug: {}", message.unwrap_or("it panicked")))
    });
    result?.map_err(exception)
}

pub fn exception(error: RunError) -> PyErr {
    match error {
        RunError::Input(why) => exceptions::InputError::new_err(without_secrets(&why)),
        failed => exceptions::RunError::new_err(failed.to_string()),
    }
}

/// Makes a callback. One that raises counts as having done nothing, so that its tick can be finished.
pub fn callback<T>(call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
    Python::attach(|py| {
        let raised = match call(py) {
            Ok(result) => return Some(result),
            Err(raised) => raised,
        };
        RAISED.set(RAISED.take().or(Some(raised)));
        None
    })
}

pub fn has_raised() -> bool {
    RAISED.with_borrow(Option::is_some)
}

pub fn input(why: impl std::fmt::Display) -> RunError {
    RunError::Input(format!("{why:#}"))
}
