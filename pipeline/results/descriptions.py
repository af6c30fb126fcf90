"""What each step does, in one plain sentence, by the step's name."""

DESCRIPTIONS = {
    "Parse": "Reads the file into rows and columns, and trims the spaces around each value.",
    "Validate": "Checks that the rows have an id and a type, and that the loader's columns are in the file.",
    "Convert Booleans": "Turns the words true and false into yes-or-no values.",
    "Apply Federated Mappings": "Fills the loader's mapped columns, each from a column of the file or a fixed value.",
    "Remove Unwanted Properties": "Takes out the columns that the loader is set to remove.",
    "Transform by Types (no warnings)": "Matches columns to properties and labels to options, for conditions to use.",
    "Evaluate Conditional Columns": "Works out each conditional column from the first of its conditions that holds.",
    "Transform by Types (with warnings)": "Matches columns and options once more, and warns of those that fit nothing.",
    "Construct Entities": "Reads each value as its property's type, and keeps only what will be stored.",
    "Compare": "Checks the rows against each other and the catalog, to find what the load would change.",
    "Upsert": "Writes the changes to the catalog, all at once.",
}
