//! Values that belong to triangles.

/// One value for each triangle of a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// May hold users' text, which each format must keep from being read as anything else.
    pub name: String,
    pub values: Values,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// NaN where a triangle has none.
    Real(Vec<f64>),
    /// `none` is the number that stands for no value.
    Whole { numbers: Vec<i64>, none: i64 },
    /// Indices into `names`; -1 where a triangle has none.
    Named { indices: Vec<i32>, names: Vec<String> },
}

impl Values {
    /// Empty unless the values are named.
    pub fn names(&self) -> &[String] {
        if let Self::Named { names, .. } = self { names } else { &[] }
    }
}
