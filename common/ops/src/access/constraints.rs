//! The name constraints of a lab's root certificate, which stop it from vouching for anybody else's hosts.

use std::net::IpAddr;

use rcgen::{CidrSubnet, GeneralSubtree, NameConstraints};
use rustls::pki_types::ServerName;

/// A domain with every name below it, or a network.
pub(super) enum Range {
    Domain(String),
    Network(IpAddr, u8),
}

impl Range {
    /// Reads `lab.example` or `10.1.0.0/16`.
    pub fn parse(text: &str) -> Option<Self> {
        let Some((address, bits)) = text.split_once('/') else {
            let is_domain = matches!(ServerName::try_from(text), Ok(ServerName::DnsName(_)));
            return is_domain.then(|| Self::Domain(text.into()));
        };
        let (address, bits) = (address.parse().ok()?, bits.parse().ok()?);
        let is_network = (1..=width(address)).contains(&bits) && number(address) == masked(address, bits);
        is_network.then_some(Self::Network(address, bits))
    }

    fn of_host(host: &str) -> Self {
        host.parse().map_or_else(|_| Self::Domain(host.into()), |ip| Self::Network(ip, width(ip)))
    }

    fn contains(&self, host: &str) -> bool {
        match (self, host.parse::<IpAddr>()) {
            (Self::Domain(domain), Err(_)) => host == domain || is_below(host, domain),
            (Self::Network(network, bits), Ok(ip)) => {
                width(ip) == width(*network) && masked(ip, *bits) == number(*network)
            }
            _ => false,
        }
    }

    fn subtree(&self) -> GeneralSubtree {
        match self {
            Self::Domain(domain) => GeneralSubtree::DnsName(domain.clone()),
            Self::Network(address, bits) => {
                GeneralSubtree::IpAddress(CidrSubnet::from_addr_prefix(*address, *bits))
            }
        }
    }
}

/// Permits these hosts and these ranges. A host within a range changes nothing.
pub(super) fn permitting(hosts: &[String], reserved: &[Range]) -> NameConstraints {
    let is_outside = |host: &&String| !reserved.iter().any(|range| range.contains(host));
    let single: Vec<_> = hosts.iter().filter(is_outside).map(|host| Range::of_host(host)).collect();
    let permitted = || single.iter().chain(reserved);
    // Permitting a name permits all below it, and a host such as `world` is also a top-level domain.
    let below = single.iter().filter_map(|range| {
        let Range::Domain(host) = range else { return None };
        let is_needed =
            permitted().any(|other| matches!(other, Range::Domain(other) if is_below(other, host)));
        (!is_needed).then(|| GeneralSubtree::DnsName(format!(".{host}")))
    });
    NameConstraints {
        permitted_subtrees: permitted().map(Range::subtree).collect(),
        excluded_subtrees: below.collect(),
    }
}

/// The same, with addresses left free.
pub(super) fn names_only(mut constraints: NameConstraints) -> NameConstraints {
    constraints.permitted_subtrees.retain(|subtree| matches!(subtree, GeneralSubtree::DnsName(_)));
    constraints
}

fn is_below(name: &str, domain: &str) -> bool {
    name.strip_suffix(domain).is_some_and(|start| start.ends_with('.'))
}

fn width(ip: IpAddr) -> u8 {
    if ip.is_ipv4() { 32 } else { 128 }
}

fn number(ip: IpAddr) -> u128 {
    match ip {
        IpAddr::V4(ip) => ip.to_bits().into(),
        IpAddr::V6(ip) => ip.to_bits(),
    }
}

/// Its first `bits` bits, of which there is at least one.
fn masked(ip: IpAddr, bits: u8) -> u128 {
    number(ip) & (u128::MAX << (width(ip) - bits))
}
