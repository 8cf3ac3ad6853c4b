"""Controls, and the parts that several pages share."""
