# Mocks of AMD's two layouts of /opt/rocm, made from Debian's build of ROCm. Each row names one as LAYOUT.
ARG BASE
ARG LAYOUT
FROM $BASE AS base
# AMD's images have no CMake. It is here only so that the two mocks share one installation.
RUN apt-get update && apt-get install --yes --no-install-recommends cmake
COPY . /mock

FROM base AS classic
RUN bash /mock/install.sh classic

FROM base AS therock
RUN bash /mock/install.sh therock
ENV ROCM_PATH=/opt/rocm PATH=/opt/rocm/bin:$PATH

FROM $LAYOUT
