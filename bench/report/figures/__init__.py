"""The figures. Each module describes charts; `export` draws them."""
