"""What the commands find, as frozen records. Their `to_dict` is the JSON of docs/json.md."""
