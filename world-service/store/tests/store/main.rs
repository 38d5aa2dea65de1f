//! One suite for both stores. `.ci/with-postgres cargo test -p troupe-store -- --include-ignored` runs it all.

/// Makes a test for each store from each of these functions, which take an empty one.
macro_rules! on_both {
    ($($case:ident),* $(,)?) => {
        mod sqlite {
            $(#[test]
            fn $case() {
                super::$case(&crate::harness::Store::sqlite());
            })*
        }
        on_postgres!($($case),*);
    };
}

macro_rules! on_postgres {
    ($($case:ident),* $(,)?) => {
        mod postgres {
            $(#[test]
            #[ignore = "needs PostgreSQL; .ci/run runs it"]
            fn $case() {
                super::$case(&crate::harness::Store::postgres());
            })*
        }
    };
}

/// The error of a result, which must match a pattern.
macro_rules! refused {
    ($result:expr, $pattern:pat) => {{
        let error = $result.unwrap_err();
        assert!(matches!(error, $pattern), "{error:?}");
        error
    }};
}

mod backups;
mod damage;
mod epochs;
mod files;
mod harness;
mod journal;
mod locations;
mod logins;
mod migration;
mod mock_server;
mod outages;
mod proxy;
mod retention;
mod servers;
