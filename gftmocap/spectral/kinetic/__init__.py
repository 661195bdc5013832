"""The graph Fourier transform under the body's mass, whose energies are kinetic ones in J/kg."""
