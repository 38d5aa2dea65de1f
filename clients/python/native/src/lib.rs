//! The compiled part of the Python package, `troupe._native`. The package's own modules give it its public shape.
//!
//! Anything with structure crosses as JSON, whose readers on both sides limit its depth.

#![cfg(feature = "python")]

mod faculty;
mod failure;
mod run;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use serde_json::Value;
use troupe_logic::{Bindings, Term};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `troupe` command, which starts its children by running `script`. Returns its exit status.
#[pyfunction]
fn main(py: Python<'_>, script: PathBuf, args: Vec<OsString>) -> u8 {
    py.detach(|| troupe::main_in_script(script, args))
}

/// From now on, this process reads no pack's or character's file from outside `folder`.
#[pyfunction]
fn confine(folder: PathBuf) -> PyResult<()> {
    Ok(troupe_pack::confine(&folder)?)
}

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add("BUILT_IN_WORLDS", troupe_authoring::built_in_worlds())?;
    module.add_function(wrap_pyfunction!(confine, module)?)?;
    module.add_class::<run::Run>()?;
    module.add_class::<run::Condition>()?;
    module.add_class::<run::Learner>()?;
    module.add_class::<faculty::Moment>()
}

/// A list of objects, each with one proof's variables. Those that begin with `_`, and `Me`, are left out.
fn proofs_json(proofs: &[Bindings]) -> String {
    let object = |proof: &Bindings| {
        let named = proof.iter().filter(|(name, _)| !name.starts_with('_') && *name != "Me");
        Value::from_iter(named.map(|(name, term)| (name.to_string(), value(term))))
    };
    Value::from_iter(proofs.iter().map(object)).to_string()
}

/// A compound term is given as it is written.
fn value(term: &Term) -> Value {
    match term {
        Term::Int(number) => (*number).into(),
        Term::Atom(text) | Term::Text(text) => text.as_str().into(),
        Term::Var(_) => Value::Null,
        _ => {
            term.as_list().map_or_else(|| term.to_string().into(), |items| items.iter().map(value).collect())
        }
    }
}
