/* What jextract reads: the bundled library's hdf5.h, widened so that one set of stubs serves 1.10.7 to 2.x. */
#include <hdf5.h>

/* Without their hidden calls to H5check and H5open, the H5F_ACC_* flags are plain constants. */
#undef H5CHECK
#undef H5OPEN
#define H5CHECK
#define H5OPEN

/* 1.10 exports these without the suffix that 1.12 gave them. */
#undef H5Literate
#undef H5Lget_info
herr_t H5Literate(hid_t grp_id, H5_index_t idx_type, H5_iter_order_t order, hsize_t *idx, H5L_iterate1_t op,
                  void *op_data);
herr_t H5Lget_info(hid_t loc_id, const char *name, H5L_info1_t *linfo, hid_t lapl_id);

/* 2.x exports H5Dread_chunk under this name. */
herr_t H5Dread_chunk1(hid_t dset_id, hid_t dxpl_id, const hsize_t *offset, uint32_t *filters, void *buf);

/* New in 2.x. */
hid_t H5Tcomplex_create(hid_t base_type_id);

/* Private, but exported. Unlike H5Zregister it accepts the id of szip. */
herr_t H5Z_register(const H5Z_class2_t *cls);
