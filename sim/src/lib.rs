//! The three cores wired together without sockets, and the checks that span them.
