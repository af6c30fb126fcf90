"""A feed under unsaved rules, beside the same feed under the saved ones."""
