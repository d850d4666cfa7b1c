//! The plate diagram: what it shows, and its Graphviz form.

mod layers;
mod order;
mod place;
mod svg;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::math::{Atom, plain};
use super::outline::Outline;
use crate::model::{Column, ColumnKind, Joint, Model, PlateId, Role};

pub struct Diagram {
    /// Each is after those that point to it, unless they are known values or factors.
    nodes: Vec<Node>,
    /// From parent to child.
    edges: Vec<[usize; 2]>,
    /// The first is the whole diagram. Each other is after the one around it.
    frames: Vec<Frame>,
}

struct Node {
    kind: Kind,
    frame: usize,
}

enum Kind {
    Parameter(Atom),
    Observed(Atom),
    Derived(Atom),
    Factor,
    /// Columns that are on the same plates, and that the same statements read.
    Known(Vec<String>),
}

/// A plate's box. A plate that is inside another in some statements only has a box in each place.
struct Frame {
    shape: Vec<PlateId>,
    around: usize,
    caption: String,
}

/// What a name stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Node(usize),
    Column(usize),
}

impl Diagram {
    pub fn of(outline: &Outline) -> Self {
        let model = outline.model;
        let whole = Frame { shape: Vec::new(), around: 0, caption: String::new() };
        let mut diagram = Self { nodes: Vec::new(), edges: Vec::new(), frames: vec![whole] };
        let known = model
            .columns
            .iter()
            .enumerate()
            .filter(|(_, own)| !matches!(own.kind, ColumnKind::Observed(_)));
        let mut meanings: HashMap<&str, BTreeSet<Source>> =
            known.map(|(id, own)| (own.name.text.as_str(), [Source::Column(id)].into())).collect();
        let mut readers: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for line in &outline.lines {
            let reads = line.statement.reads().into_iter();
            let mut sources: BTreeSet<Source> = reads
                .filter_map(|read| meanings.get(read.name.text.as_str()))
                .flatten()
                .copied()
                .collect();
            if let Some(variable) = line.variable {
                let kind = match variable.role {
                    Role::Latent(_) => Kind::Parameter(line.symbol()),
                    Role::Observed(..) => Kind::Observed(line.symbol()),
                    Role::Derived(_) => Kind::Derived(line.symbol()),
                    Role::Factor(_) => Kind::Factor,
                };
                // A vector is one node, but a field is shown on its plate.
                let depth = match variable.joint() {
                    Some(Joint::Lkj) => 0,
                    Some(joint) if joint.is_vector() => variable.shape.len() - 1,
                    _ => variable.shape.len(),
                };
                let kind = if depth > line.product_loops().len() {
                    kind.along(line.loops.get(depth - 1).map(|own| own.index))
                } else {
                    kind
                };
                let child = diagram.add(outline, kind, &variable.shape[..depth]);
                for source in std::mem::replace(&mut sources, [Source::Node(child)].into()) {
                    match source {
                        // A factor is part of the prior of what it reads.
                        Source::Node(read) if matches!(variable.role, Role::Factor(_)) => {
                            diagram.edges.push([child, read])
                        }
                        Source::Node(parent) => diagram.edges.push([parent, child]),
                        Source::Column(column) => readers.entry(column).or_default().push(child),
                    }
                }
            }
            meanings.extend(line.statement.target().map(|own| (own.name.text.as_str(), sources)));
        }
        diagram.add_known(outline, readers);
        diagram
    }

    fn add_known(&mut self, outline: &Outline, readers: BTreeMap<usize, Vec<usize>>) {
        let mut groups: BTreeMap<(Vec<usize>, Vec<PlateId>), Vec<String>> = BTreeMap::new();
        for (column, children) in readers {
            let column = &outline.model.columns[column];
            let shape = shown_shape(
                outline.model,
                column,
                &self.frames[self.nodes[children[0]].frame].shape,
            );
            groups.entry((children, shape)).or_default().push(column.name.text.clone());
        }
        for ((children, shape), names) in groups {
            let parent = self.add(outline, Kind::Known(names), &shape);
            self.edges.extend(children.into_iter().map(|child| [parent, child]));
        }
    }

    fn add(&mut self, outline: &Outline, kind: Kind, shape: &[PlateId]) -> usize {
        let mut frame = 0;
        for depth in 1..=shape.len() {
            let around = frame;
            frame = self.frames.iter().position(|own| own.shape == shape[..depth]).unwrap_or_else(
                || {
                    let caption = plain(&outline.caption(shape[depth - 1]));
                    self.frames.push(Frame { shape: shape[..depth].to_vec(), around, caption });
                    self.frames.len() - 1
                },
            );
        }
        self.nodes.push(Node { kind, frame });
        self.nodes.len() - 1
    }

    /// Its labels are all made of identifiers, so none needs escaping.
    pub fn dot(&self) -> String {
        let edges: String = self
            .edges
            .iter()
            .map(|[parent, child]| format!("  n{parent} -> n{child};\n"))
            .collect();
        format!(
            "digraph model {{\n  labeljust=r; labelloc=b;\n{}{edges}}}\n",
            self.cluster(0, "  ")
        )
    }

    fn cluster(&self, frame: usize, indent: &str) -> String {
        let node = |(id, node): (usize, &Node)| {
            let (label, style) = match &node.kind {
                Kind::Parameter(name) => (plain(std::slice::from_ref(name)), ""),
                Kind::Observed(name) => (plain(std::slice::from_ref(name)), ", style=filled"),
                Kind::Derived(name) => (plain(std::slice::from_ref(name)), ", style=dashed"),
                Kind::Factor => ("factor".to_owned(), ", shape=diamond"),
                Kind::Known(names) => (names.join("\\n"), ", shape=box"),
            };
            format!("{indent}n{id} [label=\"{label}\"{style}];\n")
        };
        let inner = |(id, own): (usize, &Frame)| {
            let (caption, body) = (&own.caption, self.cluster(id, &format!("{indent}  ")));
            format!(
                "{indent}subgraph cluster_{id} {{\n{indent}  label=\"{caption}\"; style=rounded;\n{body}{indent}}}\n"
            )
        };
        let nodes = self.nodes.iter().enumerate().filter(|(_, own)| own.frame == frame).map(node);
        let frames = self.frames.iter().enumerate().skip(1).filter(|(_, own)| own.around == frame);
        nodes.chain(frames.map(inner)).collect()
    }
}

impl Kind {
    /// With one more subscript.
    fn along(mut self, index: Option<&str>) -> Self {
        if let Self::Parameter(Atom::Name(_, subscripts)) = &mut self {
            subscripts.extend(index.map(|own| vec![Atom::name(own)]));
        }
        self
    }
}

/// A column's plates, less those along which its reader takes it whole.
fn shown_shape(model: &Model, column: &Column, reader: &[PlateId]) -> Vec<PlateId> {
    let mut shape = column.shape.clone();
    let is_whole = |plate: &mut PlateId| {
        let own = &model.plates[*plate];
        own.hidden || (own.fixed_size().is_some() && !reader.contains(plate))
    };
    while shape.pop_if(is_whole).is_some() {}
    shape
}
