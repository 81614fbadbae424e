"""Writes a netCDF file for WriteFiles.java to extend."""

import sys

import netCDF4

with netCDF4.Dataset(sys.argv[1], "w") as file:
    file.createDimension("time", None)
    file.createVariable("time", "i4", ("time",))
