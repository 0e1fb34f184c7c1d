"""Controls that several screens share: lists, grids, fields, dialogs and the theme."""
