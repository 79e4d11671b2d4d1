"""Any paged list as a CSV or XLSX file."""
