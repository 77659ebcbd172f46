"""What documents, slides and workbooks have in common.

`protection` opens a file that has a password, `sniffing` sees through a wrong extension, and `libreoffice`
turns an old format into a current one. `package` reads the parts of a current file, among them its
`properties` and its `drawings`. `tables` keeps merged cells in their columns.
"""
