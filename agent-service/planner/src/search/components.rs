//! Finds the strongly connected components of a graph, by Tarjan's method (1972).

use super::{lists::Lists, states::NONE};

/// Each node's component, given each node's successors. No edge leads to a higher component.
pub fn components(graph: &Lists) -> Vec<u32> {
    let mut component = vec![NONE; graph.len() as usize];
    // For a node on `open`, the lowest place there that it is known to reach.
    let mut lowest = component.clone();
    let (mut open, mut path, mut count) = (Vec::new(), Vec::new(), 0);
    for root in 0..graph.len() {
        let mut entering = (lowest[root as usize] == NONE).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                lowest[node as usize] = open.len() as u32;
                path.push((node as usize, open.len(), &graph[node]));
                open.push(node);
            }
            let Some((node, place, edges)) = path.last_mut() else { break };
            match **edges {
                [next, ..] if lowest[next as usize] == NONE => entering = Some(next),
                [next, ..] => {
                    if component[next as usize] == NONE {
                        lowest[*node] = lowest[*node].min(lowest[next as usize]);
                    }
                    *edges = &edges[1..];
                }
                [] => {
                    if lowest[*node] as usize == *place {
                        for member in open.drain(*place..) {
                            component[member as usize] = count;
                        }
                        count += 1;
                    }
                    path.pop();
                }
            }
        }
    }
    component
}
